/* shard.h: one of N parts of a job, as `--shard I/N` names it. */
#ifndef MODEL_SHARD_H
#define MODEL_SHARD_H

#include <glib.h>

enum {
    MOST_SHARDS = 1000
};

/* Zeroed, it stands for a job that is not divided. */
typedef struct {
    guint number; /* From 1. */
    guint count;
} Shard;

/* Reads "2/4". NULL `text` leaves `shard` as it is. */
gboolean shard_parse(const char *text, Shard *shard, GError **error);

#endif
