/* metrics.h: from the values that a suite reported to the findings of its gates. */
#ifndef VERDICT_METRICS_H
#define VERDICT_METRICS_H

#include "metrics/lookup.h"
#include "metrics/statistics.h"
#include "model/result.h"

typedef struct {
    const MetricsSetting *setting;
    /* For each gate, the Reading of all repetitions of the suite. */
    GArray *const *readings;
    /* NULL if the values are not to be compared, and so are only held to `max` and `min`. */
    Baselines (*baselines)(const MetricGate *gate, const Metric *metric, gpointer data);
    gpointer data;
} MetricEvidence;

/* Fills `result->measurements`, and adds findings and notes. */
void verdict_examine_metrics(SuiteResult *result, const MetricEvidence *evidence);

#endif
