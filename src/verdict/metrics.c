#include "verdict/metrics.h"

#include "metrics/direction.h"
#include "verdict/wording.h"

#include <math.h>

enum {
    MOST_DETAIL_LINES = 50
};

/* The lines of one kind about one gate become one finding, or one note. */
typedef enum {
    SAY_NO_VALUE,
    SAY_NO_UNIT,
    SAY_NO_BASELINE,
    SAY_OVER_LIMIT,
    SAY_REGRESSED,
    SAY_CHANGED,
    SAY_NOTE,
    SAY_COUNT,
} Saying;

static const struct {
    FindingCode code;
    const char *hint;
} sayings[SAY_NOTE] = {
    [SAY_NO_VALUE] = {FINDING_UNMEASURED, "find out why the benchmark gave no number for it"},
    [SAY_NO_UNIT] = {FINDING_UNMEASURED, "write the limit as a bare number, in the report's unit"},
    [SAY_NO_BASELINE] = {FINDING_UNMEASURED,
                         "write the file with: proctor history accept-metrics; then commit it"},
    [SAY_OVER_LIMIT] = {FINDING_METRIC, "fix the cause, or change the gate"},
    [SAY_REGRESSED] = {FINDING_METRIC,
                       "fix the cause; if it is meant to be so: proctor history accept-metrics"},
    [SAY_CHANGED] = {FINDING_METRIC, "its name does not say which way is better: add `better: "
                                     "lower` or `better: higher` to the gate"},
};

typedef struct {
    SuiteResult *result;
    const MetricEvidence *evidence;
    GHashTable *places;  /* From a name to its place among the measurements, from 1. */
    GPtrArray *learning; /* char * */
    guint runs_lacking;

    const MetricGate *gate;
    GPtrArray *lines[SAY_COUNT];
} Judge;

static void say(Judge *judge, Saying saying, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void say(Judge *judge, Saying saying, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(judge->lines[saying], g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void speak(Judge *judge, Saying saying)
{
    GPtrArray *lines = judge->lines[saying];
    if (lines->len == 0)
        return;
    g_autoptr(GString) message = g_string_new(lines->pdata[0]);
    if (lines->len > 1)
        g_string_append_printf(message, "; and %u more of '%s'", lines->len - 1, judge->gate->name);
    if (saying == SAY_NOTE) {
        g_ptr_array_add(judge->result->notes, g_strdup(message->str));
        return;
    }
    Finding *finding = findings_add(judge->result->findings, sayings[saying].code,
                                    sayings[saying].hint, "%s", message->str);
    if (lines->len > 1) {
        g_ptr_array_set_size(lines, MIN((int)lines->len, MOST_DETAIL_LINES));
        g_ptr_array_add(lines, NULL);
        finding->detail = g_strjoinv("\n", (char **)lines->pdata + 1);
    }
}

static void raise_status(Metric *metric, MetricStatus status)
{
    metric->status = MAX(metric->status, status);
}

static void apply_limit(Judge *judge, Metric *metric, double value, const MetricLimit *limit)
{
    gboolean is_max = limit == &judge->gate->max;
    if (!limit->is_set)
        return;
    if (limit->unit != NULL && metric->unit == NULL) {
        say(judge, SAY_NO_UNIT, "%s has a limit in %s, and the report does not give its unit",
            metric->name, limit->unit);
        return;
    }
    const char *unit = limit->unit != NULL ? limit->unit : metric->unit;
    value = metric_convert(value, metric->unit, unit);
    if (is_max ? value <= limit->number : value >= limit->number)
        return;
    g_autofree char *shown = metric_format(value, unit);
    g_autofree char *bound = metric_format(limit->number, unit);
    say(judge, SAY_OVER_LIMIT, "%s is %s, %s%s of %s", metric->name, shown,
        g_str_equal(shown, bound) ? "just " : "", is_max ? "above its `max`" : "below its `min`",
        bound);
    raise_status(metric, METRIC_OVER_LIMIT);
}

/* "p95 is 130 ms, 30% above its baseline of 100 ms" */
static char *describe_change(const Metric *metric)
{
    g_autofree char *value = metric_format(metric->value, metric->unit);
    g_autofree char *baseline = metric_format(metric->baseline, metric->unit);
    double change = fabs(metric->value / metric->baseline - 1);
    g_autofree char *percent = metric_format(round(change * 1000) / 10, NULL);
    gboolean has_percent = isfinite(change);
    return g_strdup_printf("%s is %s, %s%s%s its baseline of %s", metric->name, value,
                           has_percent ? percent : "", has_percent ? "% " : "",
                           signbit(metric->value - metric->baseline) ? "below" : "above", baseline);
}

static void compare(Judge *judge, Metric *metric, const Baselines *baselines)
{
    const MetricGate *gate = judge->gate;
    MetricBetter better = direction_of(gate, metric->name, metric->unit);
    Comparison comparison = baselines_compare(baselines, metric->value, gate->regress, better);
    metric->baseline = comparison.mean;
    raise_status(metric, comparison.status);
    if (comparison.status == METRIC_OK)
        return;
    g_autofree char *change = describe_change(metric);
    g_autofree char *noise = metric_format(comparison.noise, metric->unit);
    g_autofree char *allowed = metric_format(gate->regress * 100, NULL);
    if (comparison.status == METRIC_IMPROVED)
        say(judge, SAY_NOTE, "%s: an improvement", change);
    else if (comparison.status == METRIC_NOISY)
        say(judge, SAY_NOTE, "%s, but within the baselines' noise of %s", change, noise);
    else
        say(judge, better == BETTER_UNKNOWN ? SAY_CHANGED : SAY_REGRESSED,
            "%s (%u run%s); `regress` allows %s%%", change, baselines->count,
            wording_plural(baselines->count), allowed);
}

static void apply_regress(Judge *judge, Metric *metric)
{
    const MetricEvidence *evidence = judge->evidence;
    const MetricsSetting *setting = evidence->setting;
    if (judge->gate->regress == 0 || evidence->baselines == NULL)
        return;
    Baselines baselines = evidence->baselines(judge->gate, metric, evidence->data);
    guint usual = setting->baseline != NULL ? 1 : METRIC_USUAL_BASELINES;
    guint needed = setting->min_baselines > 0 ? setting->min_baselines : usual;
    metric->baselines = baselines.count;
    if (baselines.count >= needed) {
        compare(judge, metric, &baselines);
        return;
    }
    raise_status(metric, METRIC_LEARNING);
    /* No further run adds to a file. */
    if (setting->baseline != NULL) {
        say(judge, SAY_NO_BASELINE, "%s has %u baseline%s for %s, and `regress` needs %u",
            setting->baseline, baselines.count, wording_plural(baselines.count), metric->name,
            needed);
        return;
    }
    g_autofree char *value = metric_format(metric->value, metric->unit);
    g_ptr_array_add(judge->learning, g_strdup_printf("%s = %s", metric->name, value));
    judge->runs_lacking = MAX(judge->runs_lacking, needed - baselines.count);
}

/* `values` are those of one name: the limits hold for each, and their median is compared. */
static void examine_values(Judge *judge, const Reading *first, GArray *values)
{
    Measurements *measurements = judge->result->measurements;
    double median = statistics_median((double *)values->data, values->len);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(judge->places, first->name));
    if (place == 0) {
        measurements_add(measurements, first->name, first->unit, median);
        place = measurements->metrics->len;
        g_hash_table_insert(judge->places, first->name, GUINT_TO_POINTER(place));
    }
    Metric *metric = &g_array_index(measurements->metrics, Metric, place - 1);
    apply_limit(judge, metric, g_array_index(values, double, values->len - 1), &judge->gate->max);
    apply_limit(judge, metric, g_array_index(values, double, 0), &judge->gate->min);
    apply_regress(judge, metric);
}

static void examine_gate(Judge *judge, const GArray *readings)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) faulty = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (guint i = 0; i < readings->len; i++) {
        Reading *reading = &g_array_index(readings, Reading, i);
        if (reading->fault != NULL) {
            judge->result->measurements->lacks_values = TRUE;
            if (g_hash_table_add(faulty, reading->name))
                say(judge, SAY_NO_VALUE, "%s has no value: %s", reading->name, reading->fault);
            continue;
        }
        GArray *values = g_hash_table_lookup(by_name, reading->name);
        if (values == NULL) {
            values = g_array_new(FALSE, FALSE, sizeof(double));
            g_hash_table_insert(by_name, reading->name, values);
            g_ptr_array_add(firsts, reading);
        }
        g_array_append_val(values, reading->value);
    }
    for (guint i = 0; i < firsts->len; i++) {
        const Reading *first = firsts->pdata[i];
        examine_values(judge, first, g_hash_table_lookup(by_name, first->name));
    }
}

void verdict_examine_metrics(SuiteResult *result, const MetricEvidence *evidence)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) learning = g_ptr_array_new_with_free_func(g_free);
    Judge judge = {result, evidence, places, learning};
    const GArray *gates = evidence->setting->gates;
    for (guint i = 0; i < gates->len; i++) {
        judge.gate = &g_array_index(gates, MetricGate, i);
        for (Saying saying = 0; saying < SAY_COUNT; saying++)
            judge.lines[saying] = g_ptr_array_new_with_free_func(g_free);
        examine_gate(&judge, evidence->readings[i]);
        for (Saying saying = 0; saying < SAY_COUNT; saying++) {
            speak(&judge, saying);
            g_ptr_array_unref(judge.lines[saying]);
        }
    }
    if (learning->len == 0)
        return;
    g_autofree char *list = wording_list((const char *const *)learning->pdata, learning->len);
    /* This run is one of those that were lacking. */
    guint more = judge.runs_lacking - 1;
    g_ptr_array_add(result->notes,
                    more == 0
                        ? g_strdup_printf("%s; `regress` applies from the next run", list)
                        : g_strdup_printf("%s; `regress` only reports, and needs %u more run%s "
                                          "on this machine for its baselines",
                                          list, more, wording_plural(more)));
}
