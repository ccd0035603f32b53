#include "engine/guards/turn.h"

#include "engine/guards/workspace.h"
#include "workspace/snapshot.h"

enum {
    LOOK_AGAIN_US = 50 * 1000,
};

OsFileLock *turn_wait(const GuardedRun *run, GPtrArray *findings)
{
    gint64 deadline = g_get_monotonic_time() + run->options->lock_wait_us;
    g_autoptr(GError) error = NULL;
    OsFileLock *lock = snapshot_lock_try(run->workspace->stack, &error);
    if (lock != NULL)
        return lock;
    guard_announce(run, "waiting for another run to restore the workspace");
    while (lock == NULL && error == NULL && !guard_is_interrupted(run) &&
           g_get_monotonic_time() < deadline) {
        g_usleep(LOOK_AGAIN_US);
        lock = snapshot_lock_try(run->workspace->stack, &error);
    }
    guard_announce(run, NULL);
    if (error != NULL)
        findings_add_error(findings, FINDING_WORKSPACE_UNPROTECTED, error);
    else if (lock == NULL)
        findings_add(findings, FINDING_LOCK_BUSY,
                     "let that run end, raise --lock-wait, or use the mode `isolate`",
                     "another run has yet to restore this workspace");
    return lock;
}
