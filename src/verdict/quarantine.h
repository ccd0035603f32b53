/* quarantine.h: what the `quarantine` entries (Quarantine; the list may be NULL) excuse. */
#ifndef VERDICT_QUARANTINE_H
#define VERDICT_QUARANTINE_H

#include "model/result.h"
#include "model/suite.h"

#include <glib.h>

/* For each attempt. Marks the cases in quarantine, and turns their failures into skips. */
void quarantine_apply(const GArray *entries, const Suite *suite, Report *report);

/* Before the suite is judged: says how each entry's cases fared, and counts them. */
void quarantine_report(const GArray *entries, const Suite *suite, SuiteResult *result);

/* Before a full run is judged: warns of each entry that matches nothing. `suites` holds the Suite *
 * of each of its results, and `declared` every Suite * of the project. */
void quarantine_report_unmatched(const GArray *entries, const GPtrArray *declared,
                                 const GPtrArray *suites, RunResult *run);

#endif
