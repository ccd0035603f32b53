/* fleet.h: sees the shards of one run through Slurm: submits them, follows them, and submits again
 * those that were lost. Call it from the keeper's main thread. */
#ifndef SHARDS_FLEET_H
#define SHARDS_FLEET_H

#include "model/event.h"
#include "store/bundle.h"

#include <glib.h>

typedef struct {
    guint shard_count;
    char *const *command; /* Runs a shard, once --shard and --bundle follow its second word. */
    char *const *sbatch_options; /* May be NULL. */
    gboolean one_at_a_time;
    Bundle *bundle;        /* The shards' own go inside it. */
    const EventSink *sink; /* Hears activities and ticks. */
} FleetOrder;

/* Returns the folders (char *) of the bundles that the shards left. Gives `result` the signal that
 * interrupted it, notes, and a finding for each thing that Slurm did not do. */
GPtrArray *fleet_run(const FleetOrder *order, RunResult *result);

#endif
