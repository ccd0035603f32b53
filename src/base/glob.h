/* glob.h: matches paths, with "/" between folders, against patterns with *, ?, [a-z], {a,b} and a
 * double star for any number of folders. Touches no file; tree/find.h does that. */
#ifndef BASE_GLOB_H
#define BASE_GLOB_H

#include <glib.h>

gboolean glob_has_wildcard(const char *pattern);
gboolean glob_match(const char *pattern, const char *path);
/* `patterns` ends in NULL, and may itself be NULL. */
gboolean glob_match_any(char *const *patterns, const char *path);
/* A pattern that matches `text` alone. */
char *glob_escape(const char *text);

#endif
