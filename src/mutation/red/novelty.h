/* novelty.h: tells a new or changed test from one that was only moved, renamed or formatted. */
#ifndef MUTATION_RED_NOVELTY_H
#define MUTATION_RED_NOVELTY_H

#include "mutation/red/red.h"

typedef struct Novelty Novelty;

/* Borrows `files` (BranchFile *), and parses those that have tests. */
Novelty *novelty_new(const GPtrArray *files);
void novelty_free(Novelty *novelty);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Novelty, novelty_free)

/* Whether the changed files had this definition at the base, under any name, as often as now. So a
 * copy is new. */
gboolean novelty_is_old(const Novelty *novelty, const BranchFile *file, const SourceTest *test);

#endif
