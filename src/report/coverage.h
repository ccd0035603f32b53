/* coverage.h: merged coverage on a CI page. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "coverage/coverage.h"
#include "tree/changed_lines.h"

/* Adds it to the step's summary page, if there is one. `changed` may be NULL. */
gboolean coverage_publish(const Coverage *coverage, const ChangedLines *changed, GError **error);

#endif
