/* writers.h: the formats that coverage is written in. `changes` may be NULL. */
#ifndef REPORT_COVERAGE_WRITERS_H
#define REPORT_COVERAGE_WRITERS_H

#include "base/out_file.h"
#include "coverage/changes.h"

/* A failure to write goes in the `error` of `out`. */
typedef void CoverageWriter(OutFile *out, const Coverage *coverage, const CoveredChanges *changes);

CoverageWriter coverage_write_cobertura, coverage_write_lcov, coverage_write_markdown,
    coverage_write_html;

/* The CoverageFile * that miss a line, those that miss the most first. */
GPtrArray *coverage_neediest_files(const Coverage *coverage);

#endif
