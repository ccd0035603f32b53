/* naive.h: the engine that edits, builds and tests once for each mutant. It serves every language,
 * and takes whatever a faster engine leaves pending. */
#ifndef MUTATION_NAIVE_H
#define MUTATION_NAIVE_H

#include "mutation/campaign.h"

void naive_run(Campaign *campaign);

#endif
