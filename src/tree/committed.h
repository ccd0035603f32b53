/* committed.h: the content that files have in a commit, as a checkout would write it: with its line
 * ends, and not as a pointer to large storage. */
#ifndef TREE_COMMITTED_H
#define TREE_COMMITTED_H

#include <glib.h>

/* One GBytes * for each of `paths` (char *), which are relative to `root`. A path that is no file
 * in `commit` is an error. Git starts three times, however many there are. */
GPtrArray *committed_read(const char *root, const char *commit, const GPtrArray *paths,
                          GError **error);

#endif
