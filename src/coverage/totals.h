/* totals.h: coverage as figures. */
#ifndef COVERAGE_TOTALS_H
#define COVERAGE_TOTALS_H

#include "base/json_writer.h"
#include "coverage/coverage.h"

void coverage_totals_add_line(CoverageTotals *totals, const CoverageLine *line);
void coverage_totals_add(CoverageTotals *totals, const CoverageTotals *more);

/* Whether `count` is at least `percent`. Nothing of nothing is not. */
gboolean coverage_reaches(CoverageCount count, double percent);

/* "84.2%", rounded down so that only all is 100%; "-" for nothing of nothing. */
void coverage_append_percent(GString *out, CoverageCount count);
/* "84.2% of lines (1,203 of 1,428), 71.0% of branches (142 of 200)" */
char *coverage_describe(const CoverageTotals *totals);
/* Adds "lines" and "branches", each {"covered", "total"}, to the open object. */
void coverage_put_totals(JsonWriter *json, const CoverageTotals *totals);

#endif
