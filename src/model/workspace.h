/* workspace.h: how the working tree is to be guarded, as configured. Plain data. */
#ifndef MODEL_WORKSPACE_H
#define MODEL_WORKSPACE_H

#include <glib.h>

typedef enum {
    WORKSPACE_UNSET,
    WORKSPACE_OFF,
    WORKSPACE_AUDIT,
    WORKSPACE_RESTORE,
    WORKSPACE_ISOLATE,
    WORKSPACE_COPY,
} WorkspaceMode;

/* From WORKSPACE_OFF on. */
#define WORKSPACE_MODE_NAMES \
    ((const char *const[]){"off", "audit", "restore", "isolate", "copy", NULL})

typedef struct {
    gboolean declared; /* The file has a `workspace:` key. */
    WorkspaceMode mode;
    char **writable; /* Globs, relative to the project root; may be NULL. */
    gboolean require_clean;
    gboolean require_pushed;
    gboolean backup;
} WorkspaceSetting;

#endif
