/* metric_history.h: the past values of metrics, in one file for each suite, choice of parameters
 * and machine. A file that cannot be read counts as none. */
#ifndef STORE_METRIC_HISTORY_H
#define STORE_METRIC_HISTORY_H

#include "metrics/statistics.h"
#include "model/result.h"

#include <glib.h>

typedef struct {
    char *name;
    const char *unit;
    gint64 since_us; /* Earlier points are no baselines: a change was accepted then. */
    GArray *points;  /* MetricPoint, the oldest first; never empty. */
} MetricSeries;

typedef struct {
    char *suite, *params, *machine;
    gint64 latest_us;  /* When its last run began. */
    GPtrArray *series; /* MetricSeries * */
    GHashTable *by_name;
    gboolean is_of_later_release; /* So it is not replaced. */
} MetricHistory;

/* $PROCTOR_MACHINE, or else the system and the processors. Host names are left out, since CI
 * makes up a new one for each job. */
char *metric_history_this_machine(void);

MetricHistory *metric_history_load(const char *root, const char *suite, const char *params,
                                   const char *machine);
/* Every MetricHistory * of the project, the latest first. */
GPtrArray *metric_history_load_all(const char *root);
void metric_history_free(MetricHistory *history); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MetricHistory, metric_history_free)
gboolean metric_history_save(const MetricHistory *history, const char *root, GError **error);

Baselines metric_history_baselines(const MetricHistory *history, const Metric *metric);
Baselines metric_series_baselines(const MetricSeries *series);
/* If its latest sound values lie apart from the baselines, they take the place of those. */
gboolean metric_series_accept(MetricSeries *series);

/* Adds the metrics of a judged run. Adding it twice is harmless. */
void metric_history_add_run(const char *root, const RunResult *run);

#endif
