/* deal.h: which shard runs what. It depends on the plan and the timings, and on nothing of the
 * machine, so every shard works out the same deal by itself. */
#ifndef PLAN_DEAL_H
#define PLAN_DEAL_H

#include "plan/division.h"
#include "plan/plan.h"

#include <glib.h>

/* Where one suite goes. */
typedef struct {
    guint owner;        /* The shard, from 1, whose result counts. Others may run it as a need. */
    Division *division; /* Instead, for a suite that is divided by case. */
} Hand;

typedef struct {
    Shard shard;
    Hand *hands; /* As in the whole plan. */
    guint count;
    guint untimed; /* Suites that the timings lack. */
} Deal;

/* Borrows `timings`. */
Deal *deal_new(const Plan *plan, const Timings *timings, Shard shard);
void deal_free(Deal *deal); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deal, deal_free)

/* Whether the shard `number` answers for the suite, or for a part of it. */
gboolean hand_is_of(const Hand *hand, guint number);

/* Leaves in `plan` what this shard runs. The plan then borrows from `deal`. */
void deal_narrow(const Deal *deal, Plan *plan);

#endif
