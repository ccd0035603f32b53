/* lines.h: the tests that FILE:LINE names. */
#ifndef WITNESS_LINES_H
#define WITNESS_LINES_H

#include "witness/sources.h"

/* Splits "FILE:LINE" or "FILE:LINE:COLUMN". Returns the file, or NULL if `word` has no line. */
char *line_split(const char *word, guint *line);
/* Whether one of `paths` (which may be NULL) has a line. */
gboolean lines_are_among(char *const *paths);

/* The SourceTest * whose definition holds that line of `file` (absolute); the caller frees the
 * array. NULL and an error if the file has tests, but none there. */
GPtrArray *line_tests(Sources *sources, const char *file, guint line, GError **error);

/* Keeps the cases of `listing` that are runs of the tests at `paths`, each an absolute FILE:LINE.
 * In a file that discovery does not know, the listing's own lines decide. */
void lines_keep_listed(Sources *sources, char *const *paths, Report *listing);

#endif
