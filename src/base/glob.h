/* glob.h: matches paths, with "/" between folders, against patterns with *, ?, [a-z], {a,b} and a
 * double star for any number of folders. A backslash makes the next character plain, and so is a
 * bracket or brace that is never closed. Time is at most the product of the two lengths. Touches
 * no file; tree/find.h does that. */
#ifndef BASE_GLOB_H
#define BASE_GLOB_H

#include <glib.h>

gboolean glob_has_wildcard(const char *pattern);
gboolean glob_match(const char *pattern, const char *path);
/* `patterns` ends in NULL, and may itself be NULL. */
gboolean glob_match_any(char *const *patterns, const char *path);
/* A pattern that matches `text` alone. */
char *glob_escape(const char *text);
void glob_append_escaped(GString *pattern, const char *text);
/* The text that a pattern with no wildcard matches. */
char *glob_unescape(const char *pattern);

/* A pattern made ready for many paths. Threads may share one. */
typedef struct Glob Glob;
Glob *glob_new(const char *pattern);
void glob_free(Glob *glob); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glob, glob_free)

gboolean glob_accepts(const Glob *glob, const char *path);
/* Whether some path below `folder` could match. */
gboolean glob_reaches(const Glob *glob, const char *folder);

#endif
