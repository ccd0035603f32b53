/* manifest.h: the few settings that discovery needs from INI and TOML files. It validates nothing:
 * the file's own tool does that. */
#ifndef SOURCE_DISCOVERY_MANIFEST_H
#define SOURCE_DISCOVERY_MANIFEST_H

#include <glib.h>

/* The text (char *) of each section under `heading`, such as "[[test]]". `text` may be NULL. */
GPtrArray *manifest_sections(const char *text, const char *heading);
/* The words of a key's value, whether that is a string, a list or bare text; NULL with no key. */
char **manifest_words(const char *section, const char *key);
/* The first of them. */
char *manifest_word(const char *section, const char *key);

#endif
