#include "engine/guards/turn.h"

#include "engine/guards/workspace.h"
#include "engine/waiting.h"
#include "workspace/snapshot.h"

enum {
    LOOK_AGAIN_US = 50 * 1000,
};

typedef struct {
    const char *stack;
    OsFileLock *lock;
    GError *error;
} Turn;

static char *try_to_take(gpointer data, const char **is_hopeless G_GNUC_UNUSED)
{
    Turn *turn = data;
    turn->lock = snapshot_lock_try(turn->stack, &turn->error);
    return turn->lock == NULL && turn->error == NULL
               ? g_strdup("another run to restore the workspace")
               : NULL;
}

OsFileLock *turn_wait(GuardedRun *run, GPtrArray *findings, GPtrArray *notes)
{
    Turn turn = {run->workspace->stack};
    waiting_sit_out(&(Wait){
        .run = run,
        .findings = findings,
        .notes = notes,
        .hint =
            "let that run end, raise --lock-wait, or use the mode `copy` or, on Linux, `isolate`",
        .pause_us = LOOK_AGAIN_US,
        .find_obstacle = try_to_take,
        .data = &turn,
    });
    g_autoptr(GError) error = turn.error;
    if (error != NULL)
        findings_add_error(findings, FINDING_WORKSPACE_UNPROTECTED, error);
    return turn.lock;
}
