/* run_shard.h: what `--shard` adds to a run: the deal, and the files that `merge` checks.
 *
 * Call order: new; begin once the bundle is made; follow if the build changed the plan; end before
 * the run is judged; seal once the bundle is written. All but new accept NULL, and do nothing. */
#ifndef DRIVERS_RUN_SHARD_H
#define DRIVERS_RUN_SHARD_H

#include "shards/manifest.h"

#include <glib.h>

typedef struct RunShard RunShard;

/* Narrows `plan`, which is the one of `source`, to the shard's part. Fails for bad timings. */
RunShard *run_shard_new(Shard number, ManifestSource source, Plan *plan, GError **error);
void run_shard_free(RunShard *shard);

gboolean run_shard_has_same_plan(const RunShard *one, const RunShard *other);
/* Each gets the other's deal. */
void run_shard_swap_deals(RunShard *one, RunShard *other);

/* Takes `outputs`: the absolute paths that proctor was asked to write. */
void run_shard_begin(RunShard *shard, const Settings *settings, const char *bundle_folder,
                     char **outputs);
void run_shard_follow(RunShard *shard);
void run_shard_end(RunShard *shard, const Settings *settings, RunResult *result);
gboolean run_shard_seal(RunShard *shard, GError **error);

#endif
