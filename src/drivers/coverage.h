/* coverage.h: merges coverage reports that something else produced, and writes the outputs. */
#ifndef DRIVERS_COVERAGE_H
#define DRIVERS_COVERAGE_H

#include "report/coverage.h"

/* All borrowed. */
typedef struct {
    char **files; /* Paths, or globs that the shell did not expand. */
    const char *config_file;
    /* Each takes the place of the configured one, but `exclude` adds to it. `out` is from the
     * current folder, and a `min` below zero is not set. */
    CoverageSetting setting;
    char **reports;   /* NULL, or FORMAT=PATH. With these, the configured `out` is not written. */
    const char *base; /* NULL: changed lines are not asked for. */
    gboolean product_only;
} MergeCoverageRequest;

typedef struct {
    Coverage *coverage;
    ChangedLines *changed;
    GArray *outputs; /* CoverageOutput */
    double min;
} MergedCoverage;

/* Returns an exit code, and sets `error` for any but EXIT_PASSED. `min` is the caller's to apply.
 * Nothing is written unless every report is whole and has lines. */
int merge_coverage(const MergeCoverageRequest *request, MergedCoverage *merged, GError **error);
void merged_coverage_clear(MergedCoverage *merged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MergedCoverage, merged_coverage_clear)

#endif
