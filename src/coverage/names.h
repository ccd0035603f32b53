/* names.h: the names that reports give to files, which may come from any system. */
#ifndef COVERAGE_NAMES_H
#define COVERAGE_NAMES_H

#include <glib.h>

/* With "/" between folders, a capital drive letter, and no "." or ".." that can be resolved. The
 * rest take only such names. */
char *name_tidy(const char *name);
/* `name` itself if it is absolute. An empty `folder` is the current one. */
char *name_join(const char *folder, const char *name);

gboolean name_is_windows(const char *name);
gboolean name_is_absolute(const char *name);
/* Whether it is relative, and does not leave its folder. */
gboolean name_is_inner(const char *name);
/* What follows `folder` and a slash in `name`, or NULL. Windows names ignore letter case. */
const char *name_below(const char *folder, const char *name);
/* What follows the first slash; NULL if there is none. */
const char *name_next_tail(const char *name);
/* Whether it is where systems and package managers keep other people's code. */
gboolean name_is_dependency(const char *name);

#endif
