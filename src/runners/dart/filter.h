/* filter.h: the one filter, as `dart test` takes it. It cannot list its tests, but it matches names
 * with regular expressions, file by file, and tags with a Boolean expression. */
#ifndef RUNNERS_DART_FILTER_H
#define RUNNERS_DART_FILTER_H

#include "model/filter.h"

/* Patterns that every name matches, and that none does. */
#define DART_ALL ""
#define DART_NONE "(?!)"

/* All three accept NULL. This one refuses a choice between a name and a tag, and other traits. */
gboolean dart_filter_is_expressible(const Filter *filter);
/* The value for --tags, or NULL. */
char *dart_filter_tags(const Filter *filter);
/* A pattern that takes no characters, and holds at the start of the names in `file` that match. */
char *dart_filter_names(const Filter *filter, const char *file);

/* Appends a pattern for `text`. Dart's have no flag for letter case. */
void dart_append_literal(GString *pattern, const char *text, gboolean any_case);

#endif
