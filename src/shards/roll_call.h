/* roll_call.h: opens the bundles given to `merge`, and checks that they are the shards of one run:
 * each there once, whole, and of the same plan and files. */
#ifndef SHARDS_ROLL_CALL_H
#define SHARDS_ROLL_CALL_H

#include "shards/manifest.h"
#include "shards/receipt.h"
#include "store/event_log.h"

#include <glib.h>

typedef struct {
    char *folder;      /* Absolute. */
    char *shown;       /* As messages name it. */
    Receipt *receipt;  /* NULL if it is no shard's. */
    StoredRun *stored; /* NULL if it cannot be read. */
    gboolean is_whole; /* It ran to its end, and is as it was written. */
} ShardBundle;

typedef struct {
    Manifest *manifest; /* The plan that most of them have. */
    GArray *bundles;    /* ShardBundle, by shard. */
    /* For each shard number from 1: the bundle whose results count, or NULL. A finding says why
     * for each that is NULL or not whole. */
    const ShardBundle **shards;
    GHashTable *written; /* The set of paths that any of `shards` wrote. */
} RollCall;

/* `folders` holds absolute paths (char *). Adds a `shard-mismatch` to `findings` for each fault. */
RollCall *roll_call_take(const GPtrArray *folders, const char *root, GPtrArray *findings);
void roll_call_free(RollCall *call); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RollCall, roll_call_free)

#endif
