/* receipt.h: shard.json, by which a bundle says which shard it is, of what plan and files. It is
 * written when the shard starts, and sealed when the rest of the bundle is whole. */
#ifndef SHARDS_RECEIPT_H
#define SHARDS_RECEIPT_H

#include "model/shard.h"
#include "shards/tree_state.h"

#include <glib.h>

/* In a shard's bundle: see coverage/unloaded.h. */
#define SHARD_UNLOADED "coverage/unloaded.info"

typedef struct {
    Shard shard;
    char *root; /* The project's folder on the shard's machine. */
    TreeState *tree;
    /* These three are set by reading. */
    char *plan_digest;
    gboolean is_sealed;
    const char *damaged; /* NULL, or the name of a file that is not as the shard wrote it. */
} Receipt;

/* Takes the digests of the files in the bundle `folder` as they are now. */
gboolean receipt_write(const Receipt *receipt, const char *folder, gboolean seals, GError **error);

/* NULL if there is none, or it cannot be understood. */
Receipt *receipt_read(const char *folder);
void receipt_free(Receipt *receipt); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Receipt, receipt_free)

#endif
