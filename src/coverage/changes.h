/* changes.h: how well the lines that a branch changed are covered. */
#ifndef COVERAGE_CHANGES_H
#define COVERAGE_CHANGES_H

#include "coverage/coverage.h"
#include "tree/changed_lines.h"

typedef struct {
    const CoverageFile *file;
    const ChangedFile *change;
    CoverageTotals totals; /* Of its changed lines. */
    GArray *missed;        /* LineRange: runs of changed lines that never ran. */
} CoveredChange;

typedef struct {
    const char *base;
    CoverageTotals totals;
    GArray *files; /* CoveredChange, by path, for those with a changed line that can be covered. */
    /* Paths (char *) of changed product files, of a kind that the reports have, that no report has.
     * Many tools say nothing of a file that no test loads. */
    GPtrArray *unmeasured;
} CoveredChanges;

/* Borrows from both. NULL if `changed` is. */
CoveredChanges *covered_changes_new(const Coverage *coverage, const ChangedLines *changed);
void covered_changes_free(CoveredChanges *changes); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoveredChanges, covered_changes_free)

/* "3-5, 9", ending in an ellipsis after `most` ranges. */
char *line_ranges_describe(const GArray *ranges, guint most);

#endif
