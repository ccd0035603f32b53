/* regex.h: regular expressions on bytes, since names and tools' output need not be UTF-8.
 *
 * Use these rather than G_REGEX_RAW. With that flag GLib takes bytes for Latin-1, so the second
 * byte of "à" is a blank, and that of "Å" ends a line. Here all blanks and line ends are ASCII. */
#ifndef BASE_REGEX_H
#define BASE_REGEX_H

#include <glib.h>

/* NULL, and an error, for a bad pattern. */
GRegex *regex_new(const char *pattern, GRegexCompileFlags flags, GError **error);

/* For one use of a pattern that proctor wrote. Options go in the pattern, as in "(?m)". These two
 * accept a NULL `text`, in which nothing is found. */
gboolean regex_finds(const char *pattern, const char *text);
/* The first group of the first match, or NULL. */
char *regex_first_group(const char *pattern, const char *text);

/* As g_regex_split(). */
char **regex_split(const char *pattern, const char *text);

#endif
