/* probes.h: trials that force a failure, to learn whether the build and the tests come to a place
 * at all. They tell a mutant that passed from one that was never run. */
#ifndef MUTATION_PROBES_H
#define MUTATION_PROBES_H

#include "mutation/campaign.h"

/* Before the engines: pending mutants in code that this build leaves out become inactive. `active`
 * is NULL, or a set of MutantBranch * that the tests are known to come to. */
void probes_find_inactive(Campaign *campaign, GHashTable *active);
/* The set of the files (MutantFile *) in which the tests may come to a statement of `mutants`. */
GHashTable *probes_find_entered(Campaign *campaign, const GPtrArray *mutants);
/* After them: survivors that no test comes to become unreached. If the tests notice nothing in any
 * of the files, they may be testing another build, and all become unmeasured. */
void probes_check_reach(Campaign *campaign);

#endif
