/* metric.h: a suite's benchmark gates, and the values that it measured. Plain data. */
#ifndef MODEL_METRIC_H
#define MODEL_METRIC_H

#include <glib.h>

enum {
    METRIC_USUAL_BASELINES = 5, /* How many `regress` waits for. */
    METRIC_MOST_BASELINES = 20, /* How many of the latest it compares with. */
};

typedef enum {
    BETTER_UNKNOWN,
    BETTER_LOWER,
    BETTER_HIGHER,
} MetricBetter;

typedef struct {
    gboolean is_set;
    double number;
    const char *unit; /* A constant such as "ms"; NULL means the report's own. */
} MetricLimit;

typedef struct {
    char *name; /* A path into the report, in which * stands for any text. */
    MetricLimit max, min;
    double regress; /* 0.1 for 10%; 0: none. */
    MetricBetter better;
} MetricGate;

typedef struct MetricsSetting {
    char *from;          /* A path or a glob, expanded when the suite runs. */
    char *baseline;      /* NULL, or a file, from the project root. */
    guint min_baselines; /* 0: not set. */
    GArray *gates;       /* MetricGate */
} MetricsSetting;

void metrics_setting_free(MetricsSetting *setting); /* Accepts NULL. */

/* Where several gates name one metric, the last of these that applies stands. */
typedef enum {
    METRIC_OK,
    METRIC_LEARNING, /* It has too few baselines. */
    METRIC_IMPROVED,
    METRIC_NOISY, /* Worse than `regress` allows, but within the baselines' noise. */
    METRIC_REGRESSED,
    METRIC_OVER_LIMIT,
    METRIC_STATUS_COUNT,
} MetricStatus;

typedef struct {
    char *name;
    const char *unit; /* A constant, or NULL when the report does not say. */
    double value;
    MetricStatus status;
    guint baselines; /* How many it was, or would have been, compared with. */
    double baseline; /* Their mean; NAN if it was not compared. */
} Metric;

typedef struct Measurements {
    char *machine;
    GArray *metrics;       /* Metric */
    gboolean lacks_values; /* That a gate names. */
} Measurements;

Measurements *measurements_new(const char *machine);
void measurements_free(Measurements *measurements); /* Accepts NULL. */
/* The result is good until the next is added. */
Metric *measurements_add(Measurements *measurements, const char *name, const char *unit,
                         double value);

const char *metric_status_name(MetricStatus status);
/* An unknown name, as from a later release, is `over-limit`: never a baseline. Accepts NULL. */
MetricStatus metric_status_from_name(const char *name);

/* The constant for "ns", "us", "ms" or "s"; otherwise NULL. Accepts NULL. */
const char *metric_unit_find(const char *name);
double metric_convert(double value, const char *from_unit, const char *to_unit);
/* "12.35 ms", with four digits or all of the whole ones. `unit` may be NULL. */
char *metric_format(double value, const char *unit);

#endif
