/* workspace_output.h: how `workspace` and `recover` show what changed, and what was done. */
#ifndef CLI_WORKSPACE_OUTPUT_H
#define CLI_WORKSPACE_OUTPUT_H

#include "base/json_writer.h"
#include "drivers/workspace.h"

#include <glib.h>

guint workspace_count_changes(const WorkspaceOutcome *outcome);

void workspace_append_text(GString *out, const WorkspaceOutcome *outcome);
/* Members of an object that is open. */
void workspace_put_json(JsonWriter *json, const WorkspaceOutcome *outcome);

/* The exit code for an action that failed. */
int workspace_failure_code(const WorkspaceOutcome *outcome);

#endif
