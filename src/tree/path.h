/* path.h: questions about paths, with "/" between folders, that need no file. Results point into
 * the arguments, or are constants. */
#ifndef TREE_PATH_H
#define TREE_PATH_H

#include <glib.h>

/* What follows the last slash. */
const char *path_name(const char *path);

/* `path` as seen from `folder`: "." for the folder itself, and NULL if it is not inside. Both are
 * absolute or both relative, and with no ".." in them. Every relative path is inside ".". */
const char *path_below(const char *folder, const char *path);

/* Whether it is inside one of `folders` (char *). */
__attribute__((nonnull)) gboolean path_is_below_any(const GPtrArray *folders, const char *path);

/* Whether the set `folders` has one of those that `path` names on its way. "." is none of them. */
gboolean path_passes_through(GHashTable *folders, const char *path);

/* Frees `*folder`, and puts its parent there. FALSE at the top. */
gboolean path_go_up(char **folder);

/* For sorting a GPtrArray of paths. */
int path_compare(gconstpointer one, gconstpointer other);

#endif
