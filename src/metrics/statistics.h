/* statistics.h: whether a value is worse than its baselines by more than chance. */
#ifndef METRICS_STATISTICS_H
#define METRICS_STATISTICS_H

#include "model/metric.h"

/* Sorts `values`, of which there is at least one. */
double statistics_median(double *values, guint count);

/* A metric's value in one past run. */
typedef struct {
    gint64 at_us;
    double value;
    MetricStatus status;
    gboolean is_sound; /* The run was whole, and had no other fault. */
} MetricPoint;

typedef struct {
    double values[METRIC_MOST_BASELINES];
    guint count;
} Baselines;

/* The latest of `points` (the oldest first) that may serve, none of them before `since_us`. */
Baselines baselines_choose(const MetricPoint *points, guint count, gint64 since_us);

typedef struct {
    MetricStatus status; /* Ok, improved, noisy or regressed. */
    double mean;
    double noise; /* How far from the mean 1 in 100 healthy values would lie, on one side. */
} Comparison;

/* There is at least one baseline. With BETTER_UNKNOWN, a change either way is for the worse. */
Comparison baselines_compare(const Baselines *baselines, double value, double regress,
                             MetricBetter better);

#endif
