/* branch_diff.h: the files that differ from where this branch left another. */
#ifndef CHANGES_BRANCH_DIFF_H
#define CHANGES_BRANCH_DIFF_H

#include <glib.h>

/* Sorted paths (char *) from `top`: committed, staged, edited and untracked ones, both names of one
 * that was renamed, and their names through links. */
GPtrArray *branch_diff(const char *top, const char *base, GError **error);

#endif
