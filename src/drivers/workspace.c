#include "drivers/workspace.h"

#include "base/diag.h"
#include "engine/guards/workspace.h"
#include "workspace/compare.h"
#include "workspace/paths.h"
#include "workspace/view.h"

void workspace_outcome_clear(WorkspaceOutcome *outcome)
{
    restoration_clear(&outcome->done);
    g_clear_pointer(&outcome->snapshot, snapshot_free);
}

/* So that one suite's `end` never closes what another suite began. */
static char *caller_as_owner(void)
{
    const char *run = g_getenv("PROCTOR_RUN");
    g_autofree char *caller =
        g_strjoin("\n", run != NULL ? run : "", g_getenv("PROCTOR_SUITE"), NULL);
    return g_strdup_printf("begin%08x", g_str_hash(caller));
}

/* The bundle of the run that this is called from, which may lie in the workspace. */
static char *outer_bundle(void)
{
    const char *out = g_getenv("PROCTOR_OUT");
    return out != NULL && g_path_is_absolute(out) ? g_canonicalize_filename("../..", out) : NULL;
}

gboolean workspace_begin(const char *config_file, WorkspaceOutcome *outcome, GError **error)
{
    g_autoptr(Settings) settings = settings_load(&(SettingsRequest){config_file}, error);
    if (settings == NULL)
        return FALSE;
    gboolean in_git = FALSE;
    g_autoptr(Bounds) bounds = workspace_bounds_for(settings, NULL, &in_git);
    g_autofree char *bundle = outer_bundle();
    if (bundle != NULL && path_below(bundle, bounds->top) == NULL)
        patterns_add_path(&bounds->exempt, bundle);
    g_autofree char *stack = snapshot_stack_of(bounds->top);
    g_autofree char *owner = caller_as_owner();
    if (workspace_check_bounded(settings, in_git, error))
        outcome->snapshot = snapshot_take(bounds, stack, owner, error);
    g_autoptr(GPtrArray) open = snapshot_list(stack, owner);
    outcome->depth = open->len;
    outcome->refused = outcome->snapshot == NULL;
    return !outcome->refused;
}

static GPtrArray *list_nearest(const char *config_file, const char *owner, char **stack)
{
    g_autofree char *start =
        config_file != NULL ? settings_find_root(config_file) : g_get_current_dir();
    return snapshot_list_nearest(start, owner, stack);
}

static gboolean load_latest(const char *config_file, WorkspaceOutcome *outcome, GError **error)
{
    g_autofree char *owner = caller_as_owner();
    g_autofree char *stack = NULL;
    g_autoptr(GPtrArray) open = list_nearest(config_file, owner, &stack);
    outcome->depth = open->len;
    if (open->len == 0) {
        diag_set(error, "no snapshot of this workspace is open");
        return diag_next(error, "call `proctor workspace begin` first");
    }
    outcome->snapshot = snapshot_load(open->pdata[open->len - 1], error);
    return outcome->snapshot != NULL;
}

static gboolean list_changes(WorkspaceOutcome *outcome, GError **error)
{
    outcome->done.changes = changes_new();
    return compare_workspace(outcome->snapshot->survey, outcome->done.changes, error);
}

static gboolean undo(WorkspaceOutcome *outcome, GError **error)
{
    outcome->undone = TRUE;
    return restore_snapshot(outcome->snapshot, NULL, &outcome->done, error);
}

static gboolean close_snapshot(WorkspaceOutcome *outcome, const char *folder)
{
    snapshot_discard(folder);
    outcome->depth--;
    return TRUE;
}

gboolean workspace_diff(const char *config_file, WorkspaceOutcome *outcome, GError **error)
{
    return load_latest(config_file, outcome, error) && list_changes(outcome, error);
}

gboolean workspace_restore(const char *config_file, WorkspaceOutcome *outcome, GError **error)
{
    return load_latest(config_file, outcome, error) && undo(outcome, error);
}

gboolean workspace_end(const char *config_file, WorkspaceOutcome *outcome, GError **error)
{
    return workspace_restore(config_file, outcome, error) &&
           close_snapshot(outcome, outcome->snapshot->folder);
}

static gboolean recover_one(const char *folder, RecoverChoice choice, WorkspaceOutcome *outcome,
                            GError **error)
{
    if (choice == RECOVER_DISCARD)
        return close_snapshot(outcome, folder);
    outcome->snapshot = snapshot_load(folder, error);
    if (outcome->snapshot == NULL)
        return FALSE;
    if (choice == RECOVER_SHOW)
        return list_changes(outcome, error);
    return undo(outcome, error) && close_snapshot(outcome, folder);
}

gboolean workspace_recover(const char *config_file, RecoverChoice choice, WorkspaceOutcome *outcome,
                           char **folder, GError **error)
{
    if (choice != RECOVER_SHOW)
        view_sweep();
    g_autofree char *stack = NULL;
    g_autoptr(GPtrArray) left = list_nearest(config_file, NULL, &stack);
    guint all = left->len;
    for (guint i = all; i-- > 0;) {
        if (snapshot_is_in_use(left->pdata[i]))
            g_ptr_array_remove_index(left, i);
    }
    outcome->depth = left->len;
    if (left->len == 0)
        return TRUE;
    OsFileLock *lock = left->len == all ? snapshot_lock_try(stack, error) : NULL;
    outcome->refused = lock == NULL;
    if (lock == NULL && *error == NULL) {
        diag_set(error, "a run is using this workspace now");
        diag_next(error, "wait for it to end");
    }
    if (lock == NULL)
        return FALSE;
    *folder = g_strdup(left->pdata[left->len - 1]);
    gboolean ok = recover_one(*folder, choice, outcome, error);
    os_file_lock_release(lock);
    return ok;
}
