/* scope.h: the files of a project, and the part of them that a command's PATH arguments name. */
#ifndef TREE_SCOPE_H
#define TREE_SCOPE_H

#include "tree/exclusions.h"

#include <glib.h>

typedef struct {
    /* Sorted paths (char *) from the root: those of tree_list_files(), and whatever the arguments
     * name in a folder that it leaves out. */
    GPtrArray *files;
    char **paths; /* The arguments as paths from the root; NULL if there were none. */
} TreeScope;

/* `words` (ending in NULL) are absolute, or from the current folder. One that does not exist, or
 * lies outside `root`, is an error. `scope` starts as zeroes, and is to be cleared either way. */
gboolean tree_scope_find(TreeScope *scope, const char *root, const Exclusions *exclusions,
                         char *const *words, GError **error);
/* Adds to sorted `files` what `paths` (from the root, ending in NULL) name and they lack. */
void tree_scope_widen(GPtrArray *files, const char *root, const char *const *paths);
void tree_scope_clear(TreeScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TreeScope, tree_scope_clear)

#endif
