/* hangs.h: what shows that a mutant hangs, once some of its tests have passed the hit limit.
 *
 * A count cannot tell slow from endless; only the lab's limit on CPU time does. All the tests
 * together get that limit, so each of those has a share. If the least of them outlasts its share,
 * they would outlast the limit. */
#ifndef MUTATION_SCHEMATA_HANGS_H
#define MUTATION_SCHEMATA_HANGS_H

#include "mutation/schemata/atlas.h"
#include "mutation/schemata/mill.h"

#include <glib.h>

typedef struct {
    const Strand *strand;
    HostedTest *least;
    guint count; /* Of the tests that passed the hit limit. */
} Suspect;

typedef enum {
    HANG_TEST_WHOLE, /* By the naive engine. */
    HANG_TEST_WOVEN, /* The least test, in its host. */
    HANG_TEST_BUILT, /* The least test, in the mutant's own build. */
} HangTest;

/* The cheapest way, with the CPU time that its tests may take, and all that it costs. */
typedef struct {
    HangTest test;
    gint64 share_us, cost_us;
} HangPlan;

HangPlan hangs_plan(const Lab *lab, const Suspect *suspect);
char *hangs_describe(const Suspect *suspect, gint64 share_us);

/* All that HANG_TEST_BUILT needs once the hosts are gone. */
typedef struct BuiltTest BuiltTest;
BuiltTest *hangs_keep(const Suspect *suspect, gint64 share_us);
void built_test_free(gpointer test);
/* For a LabBatch whose data is a MillWork of those. A mutant that does not hang stays pending. */
void hangs_try_built(Lab *lab, guint worker, guint item, gpointer data);

#endif
