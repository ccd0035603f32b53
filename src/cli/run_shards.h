/* run_shards.h: checks the options of `run` that spread it over machines. */
#ifndef CLI_RUN_SHARDS_H
#define CLI_RUN_SHARDS_H

#include "cli/run_options.h"

#include <glib.h>

/* `engine` is the value of --on. Completes the request's `cluster`, whose count is read. */
gboolean run_shards_check(RunCall *call, const char *engine, const Invocation *invocation,
                          GError **error);

#endif
