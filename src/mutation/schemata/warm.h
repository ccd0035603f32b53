/* warm.h: tries mutants in warm hosts, against only the tests that come to them. It settles those
 * that are killed, or that hang. */
#ifndef MUTATION_SCHEMATA_WARM_H
#define MUTATION_SCHEMATA_WARM_H

#include "mutation/schemata/mill.h"

#include <glib.h>

/* Of `strands` (Strand *), adds to `passed` those that pass all the tests which come to them, and
 * to `doubtful` those that it could not try so. One that may not end gets its `why_naive`, or a
 * BuiltTest. */
void warm_try(Mill *mill, const GPtrArray *strands, GPtrArray *passed, GPtrArray *doubtful,
              GPtrArray *built_tests);

#endif
