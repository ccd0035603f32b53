/* restore.h: makes a workspace what its snapshot says, losing nothing that it holds now. */
#ifndef WORKSPACE_RESTORE_H
#define WORKSPACE_RESTORE_H

#include "workspace/change.h"
#include "workspace/rescue.h"
#include "workspace/snapshot.h"

#include <glib.h>

/* Borrows from the snapshot. */
typedef struct {
    GPtrArray *changes; /* All were undone, except CHANGE_REF: other refs are never moved. */
    Rescue rescue;
    GPtrArray *kept_refs; /* char *: "refs/proctor/saved/...", which keep commits reachable. */
    gboolean has_failed;  /* So some of the changes remain. */
} Restoration;

void restoration_clear(Restoration *restoration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restoration, restoration_clear)

/* Fills `done`, also after a failure, when as much as possible has been put back and the snapshot
 * must be kept. It may be called again, after a kill too. `label` names the saved copies. */
gboolean restore_snapshot(Snapshot *snapshot, const char *label, Restoration *done, GError **error);

/* Adds lines (char *) that say what was put back, and how to get back what it replaced. */
void restoration_describe(const Restoration *done, GPtrArray *lines);

#endif
