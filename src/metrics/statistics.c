#include "metrics/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double statistics_median(double *values, guint count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return count % 2 == 1 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
}

Baselines baselines_choose(const MetricPoint *points, guint count, gint64 since_us)
{
    Baselines baselines = {0};
    /* A noisy value may be a regression. It counts once a later value shows that it was not. */
    gboolean came_back = FALSE;
    for (guint i = count; i-- > 0 && baselines.count < METRIC_MOST_BASELINES;) {
        const MetricPoint *point = &points[i];
        if (point->at_us < since_us || !point->is_sound || point->status >= METRIC_REGRESSED)
            continue;
        came_back |= point->status != METRIC_NOISY;
        if (came_back)
            baselines.values[baselines.count++] = point->value;
    }
    return baselines;
}

/* One wild run, as on a busy machine, would otherwise widen the noise until nothing fails. */
static Baselines without_outliers(Baselines all, double regress)
{
    enum {
        FEWEST_TO_TELL = 4,
        MOST_MEDIAN_DEVIATIONS = 8,
    };
    if (all.count < FEWEST_TO_TELL)
        return all;
    double median = statistics_median(all.values, all.count);
    double deviations[METRIC_MOST_BASELINES];
    for (guint i = 0; i < all.count; i++)
        deviations[i] = fabs(all.values[i] - median);
    double reach = fmax(MOST_MEDIAN_DEVIATIONS * statistics_median(deviations, all.count),
                        2 * regress * fabs(median));
    /* A count that is mostly 0 gives no scale to judge by. */
    if (reach == 0)
        return all;
    Baselines kept = {0};
    for (guint i = 0; i < all.count; i++) {
        if (fabs(all.values[i] - median) <= reach)
            kept.values[kept.count++] = all.values[i];
    }
    return kept;
}

/* Student's t at 99%, one-sided, for `count` values. Below five it would let everything pass. Past
 * ten it stays, since baselines lack the values that failed, and so understate the noise. */
static double student_t(guint count)
{
    static const double from_five[] = {3.747, 3.365, 3.143, 2.998, 2.896, 2.821};
    return from_five[CLAMP(count, 5, 10) - 5];
}

Comparison baselines_compare(const Baselines *baselines, double value, double regress,
                             MetricBetter better)
{
    Baselines kept = without_outliers(*baselines, regress);
    double count = kept.count;
    double mean = 0;
    double squares = 0;
    for (guint i = 0; i < kept.count; i++) {
        double step = kept.values[i] - mean;
        mean += step / (i + 1);
        squares += step * (kept.values[i] - mean);
    }
    double deviation = count > 1 ? sqrt(squares / (count - 1)) : 0;
    Comparison result = {METRIC_OK, mean, student_t(kept.count) * deviation * sqrt(1 + 1 / count)};

    double worsening = better == BETTER_HIGHER ? mean - value : value - mean;
    if (better == BETTER_UNKNOWN)
        worsening = fabs(worsening);
    /* Exactly the allowed change passes, whatever the rounding. */
    double allowed = regress * fabs(mean) * (1 + 1e-9);
    if (worsening > allowed)
        result.status = worsening > result.noise ? METRIC_REGRESSED : METRIC_NOISY;
    else if (-worsening > fmax(allowed, result.noise))
        result.status = METRIC_IMPROVED;
    return result;
}
