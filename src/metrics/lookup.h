/* lookup.h: finds the values that a gate names in JSON reports. */
#ifndef METRICS_LOOKUP_H
#define METRICS_LOOKUP_H

#include "base/json.h"

typedef struct MetricReport MetricReport;

/* Takes `json`. */
MetricReport *metric_report_new(Json *json);
void metric_report_free(MetricReport *report); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MetricReport, metric_report_free)

typedef struct {
    char *name; /* Its whole path, in the report's own spelling. */
    const char *unit;
    double value;
    char *fault; /* NULL, or why it has no value, such as "it is null". */
} Reading;

/* An empty array of Reading, which owns their text. */
GArray *readings_new(void);

/* The second reading of a name becomes "name#2", so that each is judged on its own. */
void readings_number_namesakes(GArray *readings);

/* Adds each value that `path` leads to. Its steps are keys, positions from 0, and the names of a
 * list's items, in any letter case: "a.b", "runs[0].p95", "runs.read.p95". In a step, * stands for
 * any text. A step may itself hold dots. */
void metric_report_find(const MetricReport *report, const char *path, GArray *readings);

/* Adds the paths (char *) of the first few thousand numbers, for a hint. */
void metric_report_list(const MetricReport *report, GPtrArray *names);

#endif
