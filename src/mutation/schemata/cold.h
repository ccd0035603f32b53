/* cold.h: tries mutants of the woven build in fresh processes, against all the tests. Only this can
 * show that one survives. */
#ifndef MUTATION_SCHEMATA_COLD_H
#define MUTATION_SCHEMATA_COLD_H

#include "mutation/schemata/mill.h"

#include <glib.h>

/* Each of `strands` (Strand *) by itself. */
void cold_try(Mill *mill, const GPtrArray *strands);
/* For those that passed all the tests which come to them, and those whose counters stayed at 0: a
 * process that has no right to write, or no descriptor left, cannot tell. Several share a run. */
void cold_confirm(Mill *mill, const GPtrArray *passed, const GPtrArray *uncounted);

#endif
