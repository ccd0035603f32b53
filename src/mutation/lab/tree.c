#include "mutation/lab/tree.h"

#include "base/diag.h"
#include "mutation/trial/edits.h"
#include "workspace/compare.h"
#include "workspace/paths.h"
#include "workspace/restore.h"
#include "workspace/view.h"

struct Tree {
    const Bounds *bounds;
    View *copy; /* NULL for the user's own. */
    gboolean restores_all;
    OsFileLock *turn;
    Snapshot *snapshot;
    gboolean is_damaged; /* So the snapshot must stay. */
    Journal *journal;
};

static gboolean open_copy(Tree *tree, GError **error)
{
    view_sweep();
    g_autofree char *no_bundle = path_join(tree->bounds->root, ".proctor");
    tree->copy = view_open(&(ViewRequest){tree->bounds, no_bundle, .is_copy = TRUE}, error);
    if (tree->copy == NULL)
        return FALSE;
    g_autoptr(Bounds) bounds = bounds_new(tree->copy->top);
    /* The copy lies in the state folder, which is exempt. */
    patterns_clear(&bounds->exempt);
    tree->snapshot = snapshot_take(bounds, tree->copy->stack, SNAPSHOT_OF_RUN, error);
    return tree->snapshot != NULL;
}

static gboolean open_own(Tree *tree, GError **error)
{
    g_autofree char *stack = snapshot_stack_of(tree->bounds->top);
    tree->turn = snapshot_lock_try(stack, error);
    if (tree->turn == NULL && *error == NULL) {
        diag_set(error, "another run is changing this workspace");
        diag_next(error, "let it end, or leave out --in-place");
    }
    if (tree->turn != NULL)
        tree->snapshot = snapshot_take(tree->bounds, stack, SNAPSHOT_OF_RUN, error);
    return tree->snapshot != NULL;
}

Tree *tree_open(const Bounds *bounds, gboolean is_copy, gboolean restores_all, GError **error)
{
    Tree *tree = g_new0(Tree, 1);
    *tree = (Tree){.bounds = bounds, .restores_all = restores_all};
    if ((is_copy ? open_copy : open_own)(tree, error))
        return tree;
    tree_close(tree);
    return NULL;
}

void tree_close(Tree *tree)
{
    if (tree == NULL)
        return;
    if (tree->snapshot != NULL && tree->copy == NULL && !tree->is_damaged)
        snapshot_discard(tree->snapshot->folder);
    snapshot_free(tree->snapshot);
    os_file_lock_release(tree->turn);
    view_close(tree->copy);
    g_free(tree);
}

char *tree_path(const Tree *tree, const char *path)
{
    char *moved = tree->copy != NULL ? path_moved(path, tree->bounds->top, tree->copy->top) : NULL;
    return moved != NULL ? moved : g_strdup(path);
}

gboolean tree_edit(Tree *tree, const TrialEdit *edits, guint count, GPtrArray *notes,
                   GError **error)
{
    if (count == 0)
        return TRUE;
    g_auto(GStrv) paths = g_new0(char *, count + 1);
    g_autofree TrialEdit *moved = g_new(TrialEdit, count);
    for (guint i = 0; i < count; i++) {
        if (path_below(tree->bounds->top, edits[i].path) == NULL) {
            diag_set(error, "%s lies outside the workspace", edits[i].path);
            return diag_next(error, "leave it out with `mutate.exclude`");
        }
        paths[i] = tree_path(tree, edits[i].path);
        moved[i] = (TrialEdit){paths[i], edits[i].content};
    }
    g_autofree char *holder = NULL;
    tree->journal = journal_open(&(JournalClaim){paths, "of mutants"}, notes, &holder, error);
    if (holder != NULL) {
        diag_set(error, "cannot edit %s", holder);
        diag_next(error, "let that run end");
    }
    return tree->journal != NULL && edits_apply(moved, count, tree->journal, error);
}

/* In the user's own tree, a modified file may be the user's work. */
static gboolean needs_restoring(const Tree *tree)
{
    Survey *survey = tree->snapshot->survey;
    g_autoptr(GPtrArray) changes = changes_new();
    if (tree->restores_all || !compare_area(survey, survey_tree(survey), changes, NULL))
        return TRUE;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->kind == CHANGE_DELETED || (tree->copy != NULL && change->kind != CHANGE_ADDED))
            return TRUE;
    }
    return FALSE;
}

gboolean tree_restore(Tree *tree, GPtrArray *notes, GError **error)
{
    tree->is_damaged = !journal_close(g_steal_pointer(&tree->journal), notes, error);
    if (tree->is_damaged || !needs_restoring(tree))
        return !tree->is_damaged;
    g_auto(Restoration) done = {0};
    tree->is_damaged = !restore_snapshot(tree->snapshot, "mutant", &done, error);
    if (tree->copy == NULL)
        restoration_describe(&done, notes);
    else if (done.rescue.folder != NULL)
        (void)os_remove_tree(done.rescue.folder);
    return !tree->is_damaged;
}
