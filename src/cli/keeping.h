/* keeping.h: does a command's work in a keeper, for the commands that start users' processes. */
#ifndef CLI_KEEPING_H
#define CLI_KEEPING_H

#include "cli/command.h"
#include "drivers/run.h"
#include "os/keeper.h"

#include <glib.h>

typedef int (*KeptWork)(const RunRequest *request, const Invocation *invocation, GError **error);

/* Returns the exit code, in the keeper and in the front alike. */
int cli_keep(const OsKeeperOptions *options, KeptWork work, const RunRequest *request,
             const Invocation *invocation, GError **error);

#endif
