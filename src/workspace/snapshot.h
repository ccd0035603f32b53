/* snapshot.h: a survey with its contents, kept in the user's state folder so that it outlives
 * whatever happens to the workspace. A workspace's snapshots form a stack. */
#ifndef WORKSPACE_SNAPSHOT_H
#define WORKSPACE_SNAPSHOT_H

#include "os/file.h"
#include "workspace/survey.h"

#include <glib.h>

/* The owner of a run's snapshots, which are left over once they are not in use. */
#define SNAPSHOT_OF_RUN "run"

typedef struct {
    char *folder;
    Survey *survey;
    OsFileLock *use; /* Held by the process that took it. */
} Snapshot;

/* The folder of the stack of the workspace at `top`. Creates nothing. */
char *snapshot_stack_of(const char *top);
/* The folders (char *) of the snapshots on it, oldest first; of one `owner`, unless that is NULL.
 */
GPtrArray *snapshot_list(const char *stack, const char *owner);
/* The same for the nearest workspace, from `folder` upward, that has any. `*stack` gets its stack.
 */
GPtrArray *snapshot_list_nearest(const char *folder, const char *owner, char **stack);
/* Takes and returns an environment in which the workspace at `top` has `stack`. A protected suite
 * gets one, so that the snapshots which it takes end with its protection. */
char **snapshot_lend_stack(char **env, const char *top, const char *stack);

gboolean snapshot_is_in_use(const char *folder);
char *snapshot_describe_time(const char *folder); /* "2027-01-02 17:15" */

/* One run at a time may restore a workspace. Gives NULL with no error if the lock is held. */
OsFileLock *snapshot_lock_try(const char *stack, GError **error);

/* Changes nothing in the workspace, and leaves nothing behind if it fails. `owner` is a word. */
Snapshot *snapshot_take(const Bounds *bounds, const char *stack, const char *owner, GError **error);
Snapshot *snapshot_load(const char *folder, GError **error);
/* Takes it off the stack, for good. */
void snapshot_discard(const char *folder);
void snapshot_free(Snapshot *snapshot); /* Accepts NULL. The snapshot stays on the stack. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

#endif
