/* github.h: what a run shows on GitHub Actions. Elsewhere these do nothing. */
#ifndef REPORT_GITHUB_H
#define REPORT_GITHUB_H

#include "model/result.h"

#include <glib.h>

/* Appends the workflow commands that annotate the failures and findings. */
void github_annotate(GString *out, const RunResult *run);

/* Adds the run to the step's summary page. */
gboolean github_summarize(const RunResult *run, GError **error);

#endif
