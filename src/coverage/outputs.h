/* outputs.h: writes merged coverage as Cobertura, LCOV, Markdown and HTML.
 *
 * The LCOV file holds paths from the root and keeps which branch is which, so it is the one to
 * merge again. Each file takes its place only once it is whole. */
#ifndef COVERAGE_OUTPUTS_H
#define COVERAGE_OUTPUTS_H

#include "coverage/coverage.h"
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

/* In all of these `changed` may be NULL. Folders are made as needed. */
gboolean coverage_write(const Coverage *coverage, const ChangedLines *changed,
                        CoverageFormat format, const char *path, GError **error);
/* Every format, under its usual name. */
gboolean coverage_write_all(const Coverage *coverage, const ChangedLines *changed,
                            const char *folder, GError **error);
/* Appends what summary.md holds, which is short enough for a CI step summary. */
void coverage_append_markdown(GString *out, const Coverage *coverage, const ChangedLines *changed);

#endif
