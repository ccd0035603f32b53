/* mutation_words.h: what the reports of a mutation run say alike. Nothing is escaped. */
#ifndef REPORT_MUTATION_WORDS_H
#define REPORT_MUTATION_WORDS_H

#include "model/mutant.h"

/* "40 mutants: 37 killed, 3 survived in 4.2s" */
char *mutation_tally(const MutationResult *result);
/* A reason for which the schemata engine left mutants to the naive one. */
typedef struct {
    const char *why;
    guint count;
} Handover;

/* Counts the mutants that each engine settled, and gives the Handovers, the commonest first. */
GArray *mutation_count_engines(const MutationResult *result, guint counts[MUTANT_ENGINE_COUNT]);
/* "412 by schemata, 9 by naive (6: it is a constant; 3: the build runs it)". NULL if the schemata
 * engine had no say. */
char *mutation_engines(const MutationResult *result, guint most_reasons);
/* The mutants (borrowed) that escaped: the survivors, then the unreached. */
GPtrArray *mutation_escapes(const MutationResult *result);
/* What to do about them. */
const char *mutation_advice(const MutationResult *result);

/* "boundary in clamp", or "Orders.Refund passes without this". */
char *mutant_title(const Mutant *mutant);
/* A few lines that start with "- " or "+ ", each with its line end. */
char *mutant_diff(const Mutant *mutant);

#endif
