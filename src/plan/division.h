/* division.h: how the cases of one suite go to several shards.
 *
 * The deal knows no cases but those in the timings, so it only gives each shard a budget. Every
 * shard then lists the cases, and fills all the budgets in the same way. */
#ifndef PLAN_DIVISION_H
#define PLAN_DIVISION_H

#include "model/shard.h"
#include "store/timings.h"

#include <glib.h>

/* What every note about one shard's part starts with. A merge drops those. */
#define DIVISION_NOTE "this shard has "

typedef struct Division {
    const SuiteTiming *timing; /* NULL when there is none. */
    Shard shard;
    gint64 budgets[]; /* One for each shard; 0 where it has no part. */
} Division;

/* Adds the pieces (Load) that a suite of this weight is expected to come in. */
void division_foresee(const SuiteTiming *timing, gint64 weight, guint shard_count, GArray *loads);

/* Keeps those of the distinct `names` (char *) that are this shard's, in their order. */
CaseShare division_take(const Division *division, GPtrArray *names);

/* Whether no earlier shard has a part. */
gboolean division_is_first(const Division *division);

#endif
