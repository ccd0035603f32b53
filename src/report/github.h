/* github.h: what a run shows on GitHub Actions. Elsewhere these do nothing. */
#ifndef REPORT_GITHUB_H
#define REPORT_GITHUB_H

#include "model/result.h"

#include <glib.h>

enum {
    GITHUB_MOST_OF_A_LEVEL = 10 /* GitHub shows no more annotations for one step. */
};

gboolean github_is_here(void);
/* Appends one annotation, wherever it runs. `file` is NULL, or from the top of the checkout. */
void github_put_command(GString *out, const char *level, const char *title, const char *file,
                        guint line, const char *message);
gboolean github_add_summary(const GString *markdown, GError **error);

/* Appends the workflow commands that annotate the failures and findings. */
void github_annotate(GString *out, const RunResult *run);

/* Adds the run to the step's summary page. */
gboolean github_summarize(const RunResult *run, GError **error);

#endif
