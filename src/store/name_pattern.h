/* name_pattern.h: how a person asks for a past test: by a part of its name, in any letter case,
 * where * stands for any text. */
#ifndef STORE_NAME_PATTERN_H
#define STORE_NAME_PATTERN_H

#include <glib.h>

typedef struct NamePattern NamePattern;

NamePattern *name_pattern_new(const char *text);
void name_pattern_free(NamePattern *pattern); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NamePattern, name_pattern_free)

gboolean name_pattern_matches(const NamePattern *pattern, const char *name);

#endif
