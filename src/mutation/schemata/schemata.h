/* schemata.h: the engine that builds all mutants into one program, and turns them on at run time.
 * What it cannot settle with certainty stays pending, with its `why_naive`. */
#ifndef MUTATION_SCHEMATA_SCHEMATA_H
#define MUTATION_SCHEMATA_SCHEMATA_H

#include "mutation/campaign.h"

#include <glib.h>

typedef struct Schemata Schemata;

/* Before the lab opens. Where it can serve, it makes its woven build the lab's stand-in. */
Schemata *schemata_new(MutationResult *result, LabOptions *options);
void schemata_free(Schemata *schemata); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schemata, schemata_free)

/* Fails if it is plain already that it can serve no mutant. */
gboolean schemata_check(const Schemata *schemata, GError **error);

/* Also finds the inactive mutants, of every language. */
void schemata_run(Schemata *schemata, Campaign *campaign);

#endif
