/* solo.h: tries one mutant against all the tests, with its likeliest killers first. */
#ifndef MUTATION_SOLO_H
#define MUTATION_SOLO_H

#include "mutation/campaign.h"

/* Any thread. The mutant is built, unless `terms` turns it on in the woven build. `reaching` is
 * NULL, or has the ids of the only suites that are known to come to it. */
Trial *solo_try(Campaign *campaign, guint worker, const Mutant *mutant, const TrialRequest *terms,
                GPtrArray *reaching);

#endif
