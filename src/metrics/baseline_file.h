/* baseline_file.h: baselines that a project commits. The file is one that proctor wrote, with the
 * values of any number of suites, or else a copy of a report. */
#ifndef METRICS_BASELINE_FILE_H
#define METRICS_BASELINE_FILE_H

#include "metrics/statistics.h"

typedef struct BaselineFile BaselineFile;

BaselineFile *baseline_file_read(const char *path, GError **error);
/* To change one: a missing file is an empty one, and one that proctor did not write an error. */
BaselineFile *baseline_file_edit(const char *path, GError **error);
void baseline_file_free(BaselineFile *file); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BaselineFile, baseline_file_free)

/* `suite` is a suite_key(). */
Baselines baseline_file_get(BaselineFile *file, const char *suite, const MetricGate *gate,
                            const Metric *metric);

/* Forgets what the file had for the suite. */
void baseline_file_begin_suite(BaselineFile *file, const char *suite, const char *machine);
void baseline_file_put(BaselineFile *file, const char *suite, const char *name, const char *unit,
                       const Baselines *baselines);
gboolean baseline_file_write(const BaselineFile *file, const char *path, GError **error);

#endif
