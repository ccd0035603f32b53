/* workspace.h: the workspace guard, for a test's own setup and teardown. Calls nest: each acts on
 * the latest snapshot that the same suite, or the same shell outside a run, has begun. */
#ifndef DRIVERS_WORKSPACE_H
#define DRIVERS_WORKSPACE_H

#include "workspace/restore.h"

#include <glib.h>

/* Starts out zeroed. Whatever is set holds after a failure too. */
typedef struct {
    Snapshot *snapshot; /* NULL if none was found or taken. */
    guint depth;        /* How many are open afterwards. */
    Restoration done;   /* Its changes, whether or not they were undone; they may be NULL. */
    gboolean undone;
    gboolean refused; /* The failure is that the workspace cannot be protected now. */
} WorkspaceOutcome;

void workspace_outcome_clear(WorkspaceOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkspaceOutcome, workspace_outcome_clear)

/* `config_file` may be NULL. Only `begin` reads it, since a test may have overwritten it since. */
typedef gboolean (*WorkspaceAction)(const char *config_file, WorkspaceOutcome *outcome,
                                    GError **error);
gboolean workspace_begin(const char *config_file, WorkspaceOutcome *outcome, GError **error);
gboolean workspace_diff(const char *config_file, WorkspaceOutcome *outcome, GError **error);
gboolean workspace_restore(const char *config_file, WorkspaceOutcome *outcome, GError **error);
/* Restores, and then closes the snapshot. */
gboolean workspace_end(const char *config_file, WorkspaceOutcome *outcome, GError **error);

typedef enum {
    RECOVER_APPLY,
    RECOVER_SHOW,
    RECOVER_DISCARD,
} RecoverChoice;

/* Deals with the latest snapshot that a killed run, or a `begin` with no `end`, left here. It is
 * no failure if there is none. `*folder` gets its folder, or NULL. */
gboolean workspace_recover(const char *config_file, RecoverChoice choice, WorkspaceOutcome *outcome,
                           char **folder, GError **error);

#endif
