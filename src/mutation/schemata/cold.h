/* cold.h: tries mutants of the woven build in fresh processes, against all the tests. Only this can
 * show that one survives. */
#ifndef MUTATION_SCHEMATA_COLD_H
#define MUTATION_SCHEMATA_COLD_H

#include "mutation/schemata/mill.h"

#include <glib.h>

/* Lists of Strand * that share a run. Each doubtful one is by itself. The uncounted are those whose
 * counters stayed at 0: a process that has no right to write, or no descriptor left, cannot tell.
 */
GPtrArray *cold_form_parties(const GPtrArray *doubtful, const GPtrArray *passed,
                             const GPtrArray *uncounted);
/* For a LabBatch whose data is a MillWork of those. */
void cold_try(Lab *lab, guint worker, guint item, gpointer data);

#endif
