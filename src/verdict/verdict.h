/* verdict.h: the one judge, from evidence to findings to a verdict. Touches no file or process.
 *
 * Call order: verdict_take_step() for each step of a suite, then verdict_judge_suite(); when all
 * suites are judged, verdict_judge_run(). Anyone may add findings to a result before it is judged.
 */
#ifndef VERDICT_VERDICT_H
#define VERDICT_VERDICT_H

#include "model/result.h"
#include "model/step.h"
#include "model/suite.h"

#include <glib.h>

/* Moves the cases and findings of a step that ran tests into `result`, and adds the findings that
 * its ending, its log and its report call for. */
void verdict_take_step(SuiteResult *result, StepEvidence *evidence);

/* For a step that must simply succeed. If it did not, adds a finding (`code`, unless it never ran
 * to its end) that calls it `what`, such as "the build", and returns FALSE. */
gboolean verdict_take_chore(GPtrArray *findings, StepEvidence *evidence, FindingCode code,
                            const char *what);

/* Whether the step's process died, or left, before its work was done. */
gboolean verdict_step_stopped_early(const StepEvidence *evidence);
/* Whether nothing in the evidence speaks against the step. */
gboolean verdict_step_succeeded(const StepEvidence *evidence);

/* Sets the counts, adds the findings about cases and floors, weighs every finding, and sets the
 * verdict. A suite that executed nothing, where that is no fault, is `skipped`. */
void verdict_judge_suite(SuiteResult *result, const Suite *suite);

/* The same on a shard, where a suite has no floor and may be empty. */
void verdict_judge_shard_suite(SuiteResult *result, const Suite *suite);

/* Make what a shard stored ready to be judged again. A warning stays one, and a suite loses the
 * findings that only sum up its cases. */
void verdict_reopen_findings(GPtrArray *findings);
void verdict_reopen_suite(SuiteResult *result);

typedef struct {
    const GPtrArray *suites;      /* The Suite * of each of the run's results, in their order. */
    const GPtrArray *whole_lanes; /* The Lane * whose floors apply; may be NULL. */
    const Policy *policy;
    gboolean filtered;      /* Only the run as a whole must execute something. */
    const char *empty_hint; /* NULL, or the next step if nothing was executed. */
} RunTerms;

/* Sums the counts, applies the lanes' rules, weighs the run's own findings (by a suite's policy if
 * they name one), and sets the verdict: `interrupted` if `run->signal` is set. */
void verdict_judge_run(RunResult *run, const RunTerms *terms);

/* Instead, for a run that only built: takes over the findings of its suites, and drops those. */
void verdict_judge_builds(RunResult *run, const Policy *policy);

#endif
