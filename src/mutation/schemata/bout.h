/* bout.h: one `run` order to a warm host, and what its answer shows. */
#ifndef MUTATION_SCHEMATA_BOUT_H
#define MUTATION_SCHEMATA_BOUT_H

#include "mutation/lab/session.h"
#include "mutation/schemata/atlas.h"

#include <glib.h>

typedef enum {
    BOUT_DOUBTFUL, /* A run in a fresh process might end otherwise. */
    BOUT_PASSED,
    BOUT_FAILED,
    BOUT_OVER,   /* It passed the hit limit. */
    BOUT_CIRCLE, /* It then came back to a state that it had been in. */
    BOUT_SPUN,   /* It passed the limit on CPU time. */
    BOUT_STUCK,  /* It passed the limit on idle time. */
} BoutOutcome;

typedef struct {
    const Strand *strand;     /* NULL for a control. */
    HostedTest *const *tests; /* Of one host. At least one. */
    guint count;
    gboolean has_no_hit_limit;
    gint64 cpu_us;
} BoutTerms;

typedef struct {
    BoutOutcome outcome;
    gboolean is_host_fit;
    gboolean has_skipped; /* A test that passed in the baseline. */
    guint extent;         /* An order for this many of the first tests would go the same way. */
    HostedTest *culprit;  /* The test in which it ended, unless that is not known. */
    char *reason;         /* If it failed. */
} Bout;

Bout bout_fight(Session *session, const BoutTerms *terms);
void bout_clear(Bout *bout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bout, bout_clear)

#endif
