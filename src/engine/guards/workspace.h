/* workspace.h: what the guards of the workspace share. The first of them sets it up. */
#ifndef ENGINE_GUARDS_WORKSPACE_H
#define ENGINE_GUARDS_WORKSPACE_H

#include "config/settings.h"
#include "workspace/bounds.h"

#include <glib.h>

typedef struct GuardedWorkspace {
    WorkspaceMode mode; /* Never unset; off for an audit outside git. */
    Bounds *bounds;
    gboolean in_git;
    gboolean tentative; /* See WorkspaceReport. */
    char *stack;        /* Where a suite's own snapshots go, outside a view. */
} GuardedWorkspace;

/* The workspace of a project, with all that its settings exempt. `bundle` may be NULL. */
Bounds *workspace_bounds_for(const Settings *settings, const char *bundle, gboolean *in_git);

gboolean workspace_is_in_ci(void);

/* Fails if nothing marks where the workspace ends, as when a command is run in a home folder. */
gboolean workspace_check_bounded(const Settings *settings, gboolean in_git, GError **error);

#endif
