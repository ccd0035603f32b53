/* run_slurm.h: `run --on slurm`: builds here, has Slurm run the shards in this same folder, and
 * merges them. */
#ifndef DRIVERS_RUN_SLURM_H
#define DRIVERS_RUN_SLURM_H

#include "drivers/run.h"

#include <glib.h>

/* As run_carry_out(), for a request whose `cluster` is set. */
gboolean run_on_slurm(Run *run, const EventSink *viewer, GError **error);

#endif
