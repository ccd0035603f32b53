/* plan.h: which suites a run has, what each is asked for, and in what order they may start. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "config/settings.h"
#include "model/filter.h"
#include "model/result.h"
#include "runners/runner.h"

#include <glib.h>

/* What earlier runs say about a suite. It starts out zeroed. */
typedef struct {
    gint64 duration_us;
    gint64 peak_bytes;
    gboolean failed;
    GPtrArray *failed_names; /* char *, handed over. NULL or empty: it failed as a whole. */
} SuitePast;

/* Borrowed until the plan is freed. Any pointer may be NULL. */
typedef struct {
    char **words;       /* Lanes, suites and paths. */
    char **runner_args; /* What followed "--". */
    const Filter *filter;
    gboolean only_failed;
    guint32 shuffle_seed;   /* 0: no shuffle. */
    gboolean one_at_a_time; /* Then the order gains no time, and stays as configured. */
    void (*recall)(const Suite *suite, SuitePast *past, gpointer data);
    gpointer recall_data;
} PlanRequest;

typedef struct {
    const Suite *suite;
    const Runner *runner;
    gboolean chosen; /* Otherwise it is here because another needs it, and runs whole. */

    /* What narrows it. Each may be NULL. */
    const Filter *filter;
    char **paths; /* Absolute. */
    GPtrArray *names;
    char **runner_args;

    gint64 expected_us;    /* 0: unknown. */
    gint64 expected_bytes; /* The peak of one step's process tree; 0: unknown, or small. */
    GArray *needs;         /* NULL, or places (guint) in the plan's suites. */

    const struct Division *division; /* NULL, or which of its cases are this shard's. */

    /* Borrowed, and NULL unless --changed sets them. */
    const SuiteResult *reused; /* Stands in for running it. */
    const char *why;           /* A note on why it runs. */
} PlannedSuite;

typedef struct {
    GPtrArray *suites;      /* PlannedSuite *, in the order configured. */
    GArray *order;          /* Their places (guint), in the order to start them. */
    GPtrArray *whole_lanes; /* The Lane * of which every suite is planned. */
    gboolean filtered;
    gboolean is_shard;   /* Floors then wait for the merge. */
    gboolean must_build; /* Even if every suite is reused. */
    char *label;
} Plan;

/* Borrows `settings`. An unknown word is an error with the nearest match. */
Plan *plan_new(const Settings *settings, const PlanRequest *request, GError **error);
void plan_free(Plan *plan); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* For a plan that was made elsewhere: one with no suite and no label, and one more suite for it. */
Plan *plan_new_empty(void);
PlannedSuite *plan_add(Plan *plan, const Suite *suite);

/* Leaves the suites at the places that `wanted` marks, and those that they need, which it marks. */
void plan_keep(Plan *plan, gboolean *wanted);

static inline gboolean plan_can_split(const PlannedSuite *planned)
{
    return planned->suite->split && planned->runner->list != NULL && planned->runner->selects_names;
}

static inline PlannedSuite *plan_suite(const Plan *plan, guint place)
{
    return plan->suites->pdata[place];
}

#endif
