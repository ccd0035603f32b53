/* tree.h: a workspace that trials really edit, the user's own or a copy, and how it is put back. */
#ifndef MUTATION_LAB_TREE_H
#define MUTATION_LAB_TREE_H

#include "mutation/trial.h"
#include "workspace/bounds.h"

#include <glib.h>

typedef struct Tree Tree;

/* With `restores_all`, whatever a trial changes is put back; otherwise only if it deletes a file.
 * `bounds` is borrowed until the tree is closed. */
Tree *tree_open(const Bounds *bounds, gboolean is_copy, gboolean restores_all, GError **error);
void tree_close(Tree *tree); /* Accepts NULL. */

/* Where the real workspace's `path` is in it. */
char *tree_path(const Tree *tree, const char *path);

/* Each edit is followed by a restore, also after a failure. `notes` gets char *. */
gboolean tree_edit(Tree *tree, const TrialEdit *edits, guint count, GPtrArray *notes,
                   GError **error);
gboolean tree_restore(Tree *tree, GPtrArray *notes, GError **error);

#endif
