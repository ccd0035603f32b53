/* regression_rates.h: a seeded simulation of `regress: 10%` on values with 5% noise. */
#ifndef TESTS_UNIT_REGRESSION_RATES_H
#define TESTS_UNIT_REGRESSION_RATES_H

#include "metrics/statistics.h"

#include <math.h>

static inline double noisy_value(GRand *random, double truth)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return truth * (1 + 0.05 * radius * cos(2 * G_PI * g_rand_double(random)));
}

/* The percentage of runs that fail, when 10 baselines were around 1 and the truth is `truth`. */
static inline double simulate_failures(double truth, MetricBetter better)
{
    enum {
        TRIALS = 100000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint failures = 0;
    for (guint trial = 0; trial < TRIALS; trial++) {
        Baselines baselines = {0};
        while (baselines.count < 10)
            baselines.values[baselines.count++] = noisy_value(random, 1);
        Comparison result = baselines_compare(&baselines, noisy_value(random, truth), 0.1, better);
        failures += result.status == METRIC_REGRESSED;
    }
    return 100.0 * failures / TRIALS;
}

#endif
