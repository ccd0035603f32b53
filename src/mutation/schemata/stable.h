/* stable.h: one worker's warm hosts, and the controls that its kills wait for.
 *
 * A kill counts once the same tests have passed with nothing on, later and in the same host. That
 * shows that neither their order nor an earlier mutant made them fail. Kills share controls. */
#ifndef MUTATION_SCHEMATA_STABLE_H
#define MUTATION_SCHEMATA_STABLE_H

#include "mutation/schemata/bout.h"

#include <glib.h>

typedef struct {
    const Strand *strand;
    BoutOutcome outcome;
    char *reason;
    const char *suite, *killer; /* The killer is NULL for a hang. */
    GPtrArray *tests;           /* HostedTest *: those to run again. */
    gint64 duration_us;
} Claim;

/* Hears of each claim once. One that does not stand shows nothing. */
typedef void (*ClaimHandler)(const Claim *claim, gboolean stands, gpointer data);

enum {
    STABLE_MOST_HOSTS = 24, /* That run at once. */
};

typedef struct Stable Stable;

Stable *stable_new(Lab *lab, guint worker, guint host_count, ClaimHandler handle, gpointer data);
/* Ends the hosts. It must have been settled, unless the lab is stopped. */
void stable_free(Stable *stable);

/* The answer to `record`. */
SessionReply stable_record(Stable *stable, Host *host);
/* So that it is ready when the first fight comes. */
void stable_start(Stable *stable, Host *host);
/* Whether those tests pass with nothing on. For a host that may not last much longer, so the
 * waiting claims get their controls too. */
gboolean stable_control(Stable *stable, const BoutTerms *terms);
/* Starts the host if need be. */
Bout stable_fight(Stable *stable, const BoutTerms *terms);
/* For what the last fight showed; for BOUT_SPUN, the control must have come before it. Takes
 * `reason` and `tests`. */
void stable_claim(Stable *stable, Claim claim);
/* Runs the controls of all waiting claims. */
void stable_settle(Stable *stable);

#endif
