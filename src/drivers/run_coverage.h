/* run_coverage.h: merges the coverage of a run's suites, or of its shards, and publishes it.
 *
 * Both functions come before verdict_judge_run(). They set `result->coverage`, add unweighed
 * findings, and write the bundle's coverage folder and the one that `coverage.out` names. */
#ifndef DRIVERS_RUN_COVERAGE_H
#define DRIVERS_RUN_COVERAGE_H

#include "config/settings.h"
#include "model/result.h"

#include <glib.h>

typedef struct {
    const Settings *settings;
    const char *bundle_folder; /* Absolute. */
    gboolean is_narrowed;      /* By a filter or by excluded projects, so `min` is off. */
    gboolean is_shard;         /* `min` and `out` wait for `merge`. */
    gboolean lacks_suites; /* For `merge`, whose settings have only the suites that were planned. */
} CoverageTerms;

void run_coverage_of_suites(RunResult *result, const CoverageTerms *terms);
/* `result` has the suites of all the shards, and `folders` the bundles of those that measured any.
 */
void run_coverage_of_bundles(RunResult *result, const CoverageTerms *terms,
                             const char *const *folders, guint count);

#endif
