/* direction.h: whether more or less of a metric is better. */
#ifndef METRICS_DIRECTION_H
#define METRICS_DIRECTION_H

#include "model/metric.h"

/* What the gate says, or else the words of the metric's name, or else its one limit. */
MetricBetter direction_of(const MetricGate *gate, const char *name, const char *unit);

#endif
