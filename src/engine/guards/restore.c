/* Snapshots the real tree. `restore` puts it back after each suite; `copy` does so after the last,
 * since only an absolute path can have reached it. */
#include "engine/guard.h"

#include "engine/guards/turn.h"
#include "engine/guards/workspace.h"
#include "workspace/findings.h"
#include "workspace/fingerprint.h"
#include "workspace/paths.h"

typedef struct {
    OsFileLock *lock;
    Snapshot *snapshot;
    gboolean is_needed; /* The last restoration failed, so the snapshot stays. */
} Restorer;

static gboolean admit_run(GuardedRun *run, GuardState *state)
{
    if (run->workspace->mode != WORKSPACE_RESTORE && run->workspace->mode != WORKSPACE_COPY)
        return TRUE;
    Restorer *restorer = state->run = g_new0(Restorer, 1);
    restorer->lock = turn_wait(run, run->result->findings, run->result->notes);
    return restorer->lock != NULL;
}

static gboolean enter_run(GuardedRun *run, GuardState *state)
{
    Restorer *restorer = state->run;
    GuardedWorkspace *workspace = run->workspace;
    if (restorer == NULL)
        return TRUE;
    g_autoptr(GError) error = NULL;
    restorer->snapshot =
        snapshot_take(workspace->bounds, workspace->stack, SNAPSHOT_OF_RUN, &error);
    if (restorer->snapshot == NULL) {
        findings_add_error(run->result->findings, FINDING_WORKSPACE_UNPROTECTED, error);
        return FALSE;
    }
    run->result->fingerprint = fingerprint_of(restorer->snapshot->survey);
    g_free(workspace->stack);
    workspace->stack = path_join(restorer->snapshot->folder, "inner");
    run->env = snapshot_lend_stack(run->env, workspace->bounds->top, workspace->stack);
    run->one_suite_at_a_time |= workspace->mode == WORKSPACE_RESTORE;
    return TRUE;
}

static void restore(const GuardedRun *run, Restorer *restorer, const char *label,
                    GPtrArray *findings, GPtrArray *notes)
{
    g_auto(Restoration) done = {0};
    g_autoptr(GError) error = NULL;
    restorer->is_needed = !restore_snapshot(restorer->snapshot, label, &done, &error);
    restoration_describe(&done, notes);
    report_leaks(&(WorkspaceReport){findings, run->workspace->bounds, run->workspace->tentative},
                 &done);
    if (error != NULL)
        report_unrestored(findings, error);
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    SuiteResult *result = suite->result;
    if (suite->run->workspace->mode == WORKSPACE_RESTORE)
        restore(suite->run, state->run, result->name, result->findings, result->notes);
}

static void leave_run(GuardedRun *run, GuardState *state)
{
    Restorer *restorer = state->run;
    if (restorer == NULL)
        return;
    if (restorer->snapshot != NULL && run->workspace->mode == WORKSPACE_COPY)
        restore(run, restorer, NULL, run->result->findings, run->result->notes);
    if (restorer->snapshot != NULL && !restorer->is_needed)
        snapshot_discard(restorer->snapshot->folder);
    snapshot_free(restorer->snapshot);
    os_file_lock_release(restorer->lock);
    g_free(restorer);
}

const Guard guard_restore = {
    .admit_run = admit_run,
    .enter_run = enter_run,
    .leave_run = leave_run,
    .leave_suite = leave_suite,
};
