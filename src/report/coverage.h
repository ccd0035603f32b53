/* coverage.h: merged coverage as files, on a terminal and on a CI page.
 *
 * The LCOV file holds paths from the root and keeps which branch is which, so it is the one to
 * merge again. Each file takes its place only once it is whole, and folders are made as needed.
 * Wherever there is `changed`, it may be NULL. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "coverage/coverage.h"
#include "report/style.h"
#include "tree/changed_lines.h"

typedef enum {
    COVERAGE_COBERTURA,
    COVERAGE_LCOV,
    COVERAGE_MARKDOWN,
    COVERAGE_HTML,
    COVERAGE_FORMAT_COUNT,
} CoverageFormat;

extern const char *const COVERAGE_FORMAT_NAMES[]; /* "cobertura", ...; ends in NULL. */
extern const char *const COVERAGE_FILE_NAMES[];   /* "Cobertura.xml", "lcov.info", ... */

typedef struct {
    CoverageFormat format;
    char *path;
} CoverageOutput;

/* Writes them in parallel, and tries each. */
gboolean coverage_write(const Coverage *coverage, const ChangedLines *changed,
                        const CoverageOutput *outputs, guint count, GError **error);
/* Fails if one of the usual names is taken in `folder` by what is no coverage report. */
gboolean coverage_check_folder(const char *folder, GError **error);
/* Every format, under its usual name, if the folder passes that check. */
gboolean coverage_write_all(const Coverage *coverage, const char *folder, GError **error);
/* Removes the reports under those names, so that they do not pass for a later run's. */
void coverage_withdraw_all(const char *folder);
/* Adds it to the step's summary page, if there is one. */
gboolean coverage_publish(const Coverage *coverage, const ChangedLines *changed, GError **error);

typedef enum {
    COVERAGE_TOTALS_ONLY,
    COVERAGE_SOME_FILES, /* Those that miss the most lines. */
    COVERAGE_EVERY_FILE,
} CoverageDetail;

/* With `changed`, the files are the changed ones. */
void coverage_show(Canvas *canvas, const Coverage *coverage, const ChangedLines *changed,
                   CoverageDetail detail);
/* The document of `coverage --json`. */
void coverage_append_json(GString *out, const Coverage *coverage, const ChangedLines *changed);

#endif
