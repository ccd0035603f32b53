#include "model/metric.h"

#include <math.h>

void metrics_setting_free(MetricsSetting *setting)
{
    if (setting == NULL)
        return;
    for (guint i = 0; setting->gates != NULL && i < setting->gates->len; i++)
        g_free(g_array_index(setting->gates, MetricGate, i).name);
    g_clear_pointer(&setting->gates, g_array_unref);
    g_free(setting->from);
    g_free(setting->baseline);
    g_free(setting);
}

Measurements *measurements_new(const char *machine)
{
    Measurements *measurements = g_new(Measurements, 1);
    *measurements = (Measurements){g_strdup(machine), g_array_new(FALSE, FALSE, sizeof(Metric))};
    return measurements;
}

void measurements_free(Measurements *measurements)
{
    if (measurements == NULL)
        return;
    for (guint i = 0; i < measurements->metrics->len; i++)
        g_free(g_array_index(measurements->metrics, Metric, i).name);
    g_array_unref(measurements->metrics);
    g_free(measurements->machine);
    g_free(measurements);
}

Metric *measurements_add(Measurements *measurements, const char *name, const char *unit,
                         double value)
{
    Metric metric = {g_strdup(name), unit, value, .baseline = NAN};
    g_array_append_val(measurements->metrics, metric);
    return &g_array_index(measurements->metrics, Metric, measurements->metrics->len - 1);
}

const char *metric_status_name(MetricStatus status)
{
    static const char *const names[METRIC_STATUS_COUNT] = {"ok",    "learning",  "improved",
                                                           "noisy", "regressed", "over-limit"};
    return names[status];
}

MetricStatus metric_status_from_name(const char *name)
{
    MetricStatus status = METRIC_OK;
    while (status < METRIC_OVER_LIMIT && g_strcmp0(name, metric_status_name(status)) != 0)
        status++;
    return status;
}

/* Each is a thousand times the one before. */
static const char *const units[] = {"ns", "us", "ms", "s", NULL};

static int unit_rank(const char *name)
{
    int rank = 0;
    while (units[rank] != NULL && g_strcmp0(name, units[rank]) != 0)
        rank++;
    return rank;
}

const char *metric_unit_find(const char *name)
{
    return units[unit_rank(name)];
}

double metric_convert(double value, const char *from_unit, const char *to_unit)
{
    int steps = unit_rank(from_unit) - unit_rank(to_unit);
    return steps >= 0 ? value * pow(1000, steps) : value / pow(1000, -steps);
}

char *metric_format(double value, const char *unit)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    gboolean is_whole = fabs(value) >= 9999.5 && fabs(value) < 1e15;
    g_ascii_formatd(text, sizeof text, is_whole ? "%.0f" : "%.4g", value);
    return g_strjoin(" ", text, unit, NULL);
}
