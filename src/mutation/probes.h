/* probes.h: trials that force a failure, to learn whether the build and the tests come to a place
 * at all. They tell a mutant that passed from one that was never run. */
#ifndef MUTATION_PROBES_H
#define MUTATION_PROBES_H

#include "mutation/campaign.h"

/* Before the engines: pending mutants in code that this build leaves out become inactive. `active`
 * is NULL, or a set of MutantBranch * that are known to be included. */
void probes_find_inactive(Campaign *campaign, GHashTable *active);
/* Whether the tests pass with a trap before the statement of each of these, all at once. */
gboolean probes_pass_traps(Campaign *campaign, const GPtrArray *mutants);
/* After them: survivors that no test comes to become unreached. If the tests notice nothing in any
 * of the files, they may be testing another build, and all become unmeasured. */
void probes_check_reach(Campaign *campaign);

#endif
