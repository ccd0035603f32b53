/* naive.h: the engine that edits, builds and tests once for each mutant. It serves every language,
 * and takes whatever a faster engine leaves pending. */
#ifndef MUTATION_NAIVE_H
#define MUTATION_NAIVE_H

#include "mutation/campaign.h"

void naive_run(Campaign *campaign);
/* Only `mutants` (Mutant *). Workers that have none left go on to `then`, which may be NULL. */
void naive_try(Campaign *campaign, const GPtrArray *mutants, const LabBatch *then);

#endif
