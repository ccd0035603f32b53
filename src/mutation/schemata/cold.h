/* cold.h: tries mutants of the woven build in fresh processes, against all the tests. Only this can
 * show that one survives. */
#ifndef MUTATION_SCHEMATA_COLD_H
#define MUTATION_SCHEMATA_COLD_H

#include "mutation/schemata/mill.h"

#include <glib.h>

/* Each of `strands` (Strand *) by itself. */
void cold_try(Mill *mill, const GPtrArray *strands);
/* For those that passed all the tests which come to them. Several share a run. */
void cold_confirm(Mill *mill, const GPtrArray *strands);

#endif
