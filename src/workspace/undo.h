/* undo.h: puts files back from a snapshot, saving whatever stands in their way. */
#ifndef WORKSPACE_UNDO_H
#define WORKSPACE_UNDO_H

#include "workspace/change.h"
#include "workspace/rescue.h"
#include "workspace/snapshot.h"

#include <glib.h>

/* Undoes `changes`, which are of files in `area`. It goes on after a failure, so that one file
 * cannot cost the others, and reports the first. */
gboolean undo_changes(const Snapshot *snapshot, const Area *area, GPtrArray *changes,
                      Rescue *rescue, GError **error);

/* The same for one file directly in `area`, whether or not it was there then, or is now. */
gboolean undo_file(const Snapshot *snapshot, const Area *area, const char *name, Rescue *rescue,
                   GError **error);

/* In a git folder that has been put back: lets its owner write again to the refs, logs and other
 * files that are not put back, since git must go on using them. Best effort. */
void undo_lost_permissions(const Survey *survey, const Area *area);

#endif
