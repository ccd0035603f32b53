/* coverage.h: reads coverage reports of any known format into one merged set of source files.
 * The result does not depend on the order of the reports. report/coverage.h writes it. */
#ifndef COVERAGE_COVERAGE_H
#define COVERAGE_COVERAGE_H

#include "coverage/setting.h"

#include <glib.h>

typedef struct {
    guint64 covered, total;
} CoverageCount;

typedef struct {
    CoverageCount lines, branches;
} CoverageTotals;

typedef struct {
    guint32 number;
    guint16 branches, branches_covered;
    guint64 hits : 63;
    guint64 only_branches : 1; /* No report has it as a line, so it is not counted as one. */
} CoverageLine;

/* A branch that its report tells from the others of its line. */
typedef struct {
    guint32 line;
    guint32 block, branch; /* A number or a name; see lines.h. */
    guint32 hits;
} CoverageBranch;

typedef struct {
    char *path;          /* From the root if `in_project`; otherwise as the reports have it. */
    gboolean in_project; /* The file need not exist. */
    gboolean found;      /* It is in the project, and does exist. */
    GArray *lines;       /* CoverageLine, in order; never empty. */
    GArray *branches;    /* CoverageBranch, in order. A line may count more than are here. */
    CoverageTotals totals;
} CoverageFile;

typedef struct {
    char *root;
    struct CoverageScope *scope;
    GPtrArray *notes; /* char *: what a report could not say. */
    GPtrArray *files; /* CoverageFile *, sorted by path. It may be empty. */
    CoverageTotals totals;
    guint reports;  /* Without those given twice. */
    guint left_out; /* Source files that the reports have and `files` has not. */
} Coverage;

typedef struct {
    const char *path;
    /* Where the tool ran, for the relative names in its report; absolute. With NULL, the folders
     * from the report's own up to the root are tried. */
    const char *folder;

    /* Set by coverage_read(). */
    guint64 lines;     /* In this report, before anything is left out. */
    gboolean unusable; /* It is missing, of no known format, empty, cut short or malformed. */
} CoverageInput;

typedef struct {
    const char *root;               /* Absolute. */
    const CoverageSetting *setting; /* For `include` and `exclude`; may be NULL. */
    /* Also leaves out tests, generated files, dependencies and all that is outside the project. */
    gboolean product_only;
    /* NULL, or other places of this same project, such as the roots that shards ran in. */
    const char *const *other_roots;
} CoverageRequest;

typedef enum {
    COVERAGE_READ,
    COVERAGE_UNSOUND,    /* A report is empty, cut short or malformed. */
    COVERAGE_UNREADABLE, /* A report is missing, or of no known format. */
} CoverageOutcome;

/* Reads `inputs` in parallel. If one is unusable there is no result, and the error names the first
 * such. `outcome` may be NULL. A whole report with no lines is usable: see its `lines`. */
Coverage *coverage_read(const CoverageRequest *request, CoverageInput *inputs, guint count,
                        CoverageOutcome *outcome, GError **error);
/* One with no files. `setting` may be NULL. */
Coverage *coverage_new(const char *root, const CoverageSetting *setting);
/* Drops the files whose totals have no line, sorts the others and adds them up. */
void coverage_sum_files(Coverage *coverage);
void coverage_free(Coverage *coverage); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

#endif
