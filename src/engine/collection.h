/* collection.h: one suite's coverage, from turning its collector on to a file in the bundle.
 *
 * For each attempt: begin, then equip and note each step. An attempt's coverage takes the place of
 * the one before it, unless that was kept. All of these do nothing for a suite that is not
 * measured. */
#ifndef ENGINE_COLLECTION_H
#define ENGINE_COLLECTION_H

#include "engine/suite_run.h"

#include <glib.h>

typedef struct Collection Collection;

/* NULL if the suite is not to be measured. */
Collection *collection_new(const Suite *suite, const RunOptions *options);
void collection_free(Collection *collection); /* Accepts NULL. */

void collection_begin(SuiteRun *run, AttemptKind kind);
void collection_equip(SuiteRun *run, Step *step);
void collection_note_step(SuiteRun *run, const Step *step, const StepEvidence *evidence);

/* Whether the suite names its own report, which steps that run side by side would overwrite. */
gboolean collection_has_one_report(const SuiteRun *run);

/* Before a retry of a few cases, whose coverage adds to this attempt's. */
void collection_keep(SuiteRun *run);
/* After the teardown, which may be what writes the report. Adds `unmeasured` if that is due. */
void collection_end(SuiteRun *run);

#endif
