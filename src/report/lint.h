/* lint.h: shows what `proctor lint` found. */
#ifndef REPORT_LINT_H
#define REPORT_LINT_H

#include "report/style.h"
#include "source/lint/lint.h"

/* For people. Paths are shown from the current folder. `verbose` adds the suppressed findings, and
 * `quiet` leaves out the advice, and everything after a pass. */
void lint_put_text(Canvas *canvas, const LintResult *result, gboolean verbose, gboolean quiet);
void lint_put_json(GString *out, const LintResult *result);
/* SARIF 2.1.0, with paths from the top of the git working tree if there is one. */
void lint_put_sarif(GString *out, const LintResult *result);
/* Under GitHub Actions, the workflow commands that annotate the findings. */
void lint_annotate(GString *out, const LintResult *result);

#endif
