/* quarantine.h: what the `quarantine` entries (Quarantine; the list may be NULL) excuse. */
#ifndef VERDICT_QUARANTINE_H
#define VERDICT_QUARANTINE_H

#include "model/quarantine.h"
#include "model/result.h"
#include "model/suite.h"

#include <glib.h>

/* For each attempt. Marks the cases in quarantine, and turns their failures into skips. */
void quarantine_apply(const GArray *entries, const Suite *suite, Report *report);

/* Before the suite is judged: says how each entry's cases fared. */
void quarantine_report(const GArray *entries, const Suite *suite, SuiteResult *result);

/* For the judge: counts the cases that are marked. */
void quarantine_count(SuiteResult *result);

/* Such an entry need not match in a full run. `declared` holds every Suite * of the project. */
gboolean quarantine_is_for_opt_in_lane(const Quarantine *entry, const GPtrArray *declared);

/* Before a full run is judged: warns of each entry that matches nothing. `suites` holds the Suite *
 * of each of its results, and `declared` every Suite * of the project. */
void quarantine_report_unmatched(const GArray *entries, const GPtrArray *declared,
                                 const GPtrArray *suites, RunResult *run);

#endif
