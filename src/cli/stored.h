/* stored.h: what the commands share that are about one stored run. */
#ifndef CLI_STORED_H
#define CLI_STORED_H

#include "cli/command.h"
#include "drivers/stored_runs.h"

#include <glib.h>

/* The bundle that the command's one word names, or else the latest. */
char *cli_find_run(const Invocation *invocation, const char *root, GError **error);
/* Shows it as its own terminal did. */
gboolean cli_show_run(const Invocation *invocation, const StoredRun *stored, GError **error);

#endif
