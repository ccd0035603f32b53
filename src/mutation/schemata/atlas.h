/* atlas.h: the tests of the warm hosts, which counters each comes to, and which are likely to kill.
 * Any thread may call these. */
#ifndef MUTATION_SCHEMATA_ATLAS_H
#define MUTATION_SCHEMATA_ATLAS_H

#include "mutation/schemata/weaver.h"
#include "mutation/trial.h"

#include <glib.h>

typedef struct Host Host;

typedef struct {
    Host *host;
    guint number; /* The host's own. */
    char *name;
    guint turn; /* In the host's own order. */
    gint64 duration_us, hits;
    /* It passed in the baseline and in the host, and has failed no control. */
    gint is_usable;
} HostedTest;

struct Host {
    const Footprint *footprint;
    const Step *step;
    guint place;       /* Among the hosts. */
    GHashTable *tests; /* From a number to its HostedTest. */
    gint64 other_hits; /* Those of no test. */
    gint is_usable;    /* Its record gave the baseline's results, and it has kept working. */
    gint faults;
    /* Its tests write files that earlier runs have left. A later test may read those, and without
     * its writer it would meet the mutant with data of the unchanged code. */
    gboolean rewrites_files;
};

typedef struct Atlas Atlas;

/* Has the hosts of those steps of `woven` that came to a counter of `strands` (Strand *). */
Atlas *atlas_new(const Trial *woven, const GPtrArray *strands, guint counter_count);
void atlas_free(Atlas *atlas);
const GPtrArray *atlas_hosts(const Atlas *atlas);

/* Takes in the whole answer to `record`. NULL if the host is now usable; otherwise why not. */
char *atlas_record(Atlas *atlas, Host *host, char *const *lines, const RunResult *baseline);

/* The usable tests (HostedTest *) that come to the strand. A host's stand together, and the
 * cheapest likely killers come first; but where a host rewrites files, they keep their own order up
 * to its last. Those after a step that has no host and may write are left out. `*are_all` is
 * cleared if others come to it too. */
GPtrArray *atlas_choose(Atlas *atlas, const Strand *strand, gboolean *are_all);
/* Whether usable hosts run the tests of that step. */
gboolean atlas_covers(const Atlas *atlas, const Footprint *footprint);
/* The last of `tests` killed it, after the others had passed. */
void atlas_learn(Atlas *atlas, const Strand *strand, HostedTest *const *tests, guint count);

#endif
