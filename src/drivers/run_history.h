/* run_history.h: what a run takes from the history, and what it leaves there. A history that is
 * busy, damaged or read-only changes no verdict.
 *
 * Call order: new, recall for each suite, compare before the run is judged, record after. */
#ifndef DRIVERS_RUN_HISTORY_H
#define DRIVERS_RUN_HISTORY_H

#include "model/result.h"
#include "plan/plan.h"

#include <glib.h>

typedef struct RunHistory RunHistory;

/* Borrows `settings`. */
RunHistory *run_history_new(const Settings *settings, gboolean wants_failures);
void run_history_free(RunHistory *history); /* Accepts NULL. */

/* The `recall` of a PlanRequest whose data is `history`. */
void run_history_recall(const Suite *suite, SuitePast *past, gpointer history);

/* Adds `tests-vanished` findings to the run, and a note if its failures could not be recalled. */
void run_history_compare(RunHistory *history, RunResult *run);

/* For a merge of shards that ran in this project, and recorded their cases themselves. */
void run_history_leave_cases_to_shards(RunHistory *history);

/* Once it is judged: lends `run` the past that its reports show. */
void run_history_look_back(RunHistory *history, RunResult *run);
void run_history_record(RunHistory *history, const RunResult *run);

#endif
