/* run_dry.h: what `run --dry-run` prints. */
#ifndef CLI_RUN_DRY_H
#define CLI_RUN_DRY_H

#include "drivers/run.h"

#include <glib.h>

gboolean run_dry_print(const Run *run, gboolean json, GError **error);

#endif
