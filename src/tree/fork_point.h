/* fork_point.h: the commit at which this branch left another. */
#ifndef TREE_FORK_POINT_H
#define TREE_FORK_POINT_H

#include <glib.h>

/* The branch that work here is meant for: the target of the pull request that CI is building, or
 * else origin's default branch, or else main, master or trunk. NULL with an error if none exists.
 */
char *fork_default_base(const char *folder, GError **error);

/* The hash of the newest commit that `base` and HEAD have in common. */
char *fork_point(const char *folder, const char *base, GError **error);

#endif
