#include "metrics/direction.h"
#include "metrics/lookup.h"
#include "regression_rates.h"
#include "rows.h"

#include <string.h>

static char *describe_find(Json *json, const char *path)
{
    g_assert_nonnull(json);
    g_autoptr(MetricReport) report = metric_report_new(json);
    g_autoptr(GArray) readings = readings_new();
    metric_report_find(report, path, readings);
    readings_number_namesakes(readings);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < readings->len; i++) {
        const Reading *reading = &g_array_index(readings, Reading, i);
        g_autofree char *value = metric_format(reading->value, reading->unit);
        g_string_append_printf(text, "%s%s=%s", i > 0 ? "; " : "", reading->name,
                               reading->fault != NULL ? reading->fault : value);
    }
    return g_string_free(text, FALSE);
}

static void test_lookup(void)
{
    static const char runs[] =
        "{'runs': [{'name': 'read', 'p95': 1}, {'name': 'w.x[1]', 'p95': 2}]}";
    static const struct {
        const char *json, *path, *found;
    } rows[] = {
        {"{'a': {'B': 1.5}}", "A.b", "a.B=1.5"},
        {"{'a.b': {'p99.9': 3}}", "a.b.p99.9", "a.b.p99.9=3"},
        {"{'a': {'c': 1}, 'a.b': 2}", "a.b", "a.b=2"},
        {"{'a': 1}", "a.b", ""},
        {"{'ab': 1}", "a", ""},
        {"{'a': 1}", "", ""},
        {"{'a': 1}", "a.", ""},
        {"{'a': [1]}", "a[0", ""},
        {"[[1, 2], [3]]", "[0][1]", "0.1=2"},
        {runs, "runs[0].p95", "runs.read.p95=1"},
        {runs, "runs.1.p95", "runs.w.x[1].p95=2"},
        {runs, "runs.w.x[1].p95", "runs.w.x[1].p95=2"},
        {runs, "runs[*].p95", "runs.read.p95=1; runs.w.x[1].p95=2"},
        {runs, "runs.r*.p95", "runs.read.p95=1"},
        {runs, "runs.2.p95", ""},
        {"[{'e': 0}, {}]", "*.e", "0.e=0; 1.e=the report does not have it"},
        {"{'s': {'a': {'e': 0}, 'b': {}, 'n': 2}}", "s.*.e",
         "s.a.e=0; s.b.e=the report does not have it"},
        {"{'about': {}, 'a': {'e': 0}}", "*.e", "a.e=0"},
        {"{'a': null}", "a", "a=it is null"},
        {"{'a': '0'}", "a", "a=it is text, and not a number"},
        {"{'a': false}", "a", "a=it is true or false, and not a number"},
        {"{'a': []}", "a", "a=it is a list, and not a number"},
        {"{'a': NaN}", "a", "a=it is not a finite number"},
        {"{'a': -1e999}", "a", "a=it is not a finite number"},
        {"{'results': [{'command': 'a', 'times': [], 'mean': 1}, "
         "{'command': 'a', 'times': [], 'mean': 2}]}",
         "a.mean", "a.mean=1 s; a.mean#2=2 s"},
        {"{'Benchmarks': [{'FullName': 'T.M', 'DisplayInfo': '', 'Statistics': null}]}", "*.Mean",
         "T.M.Mean=the benchmark failed to build or to run"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(rows[i].json), "'", '"');
        g_autofree char *found =
            describe_find(json_read_bytes(text, strlen(text), "row", NULL), rows[i].path);
        expect_text(rows[i].path, found, rows[i].found);
    }
}

static void test_direction(void)
{
    static const struct {
        MetricBetter better;
        const char *names;
    } rows[] = {
        {BETTER_LOWER, "p95Milliseconds median latency.p99 errorsPerSecond nsPerOp peakRSS "
                       "throughput.p95_ms BytesAllocatedPerOperation error_rate"},
        {BETTER_HIGHER, "throughput throughput.median opsPerSecond bytes_per_second req/s QPS "
                        "latency_test.items_per_second cacheHitRate ops requests_per_sec"},
        {BETTER_UNKNOWN, "score handled timeline"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(GStrv) names = g_strsplit(rows[i].names, " ", -1);
        for (char **name = names; *name != NULL; name++) {
            gboolean fits = direction_of(&(MetricGate){0}, *name, NULL) == rows[i].better;
            expect_text(*name, fits ? "fits" : "does not", "fits");
        }
    }
    g_assert_cmpint(direction_of(&(MetricGate){.min = {TRUE}}, "score", NULL), ==, BETTER_HIGHER);
    g_assert_cmpint(direction_of(&(MetricGate){0}, "throughput.mean", "s"), ==, BETTER_LOWER);
}

static void test_compare(void)
{
    static const struct {
        const char *name;
        Baselines baselines;
        double value;
        const char *status;
    } rows[] = {
        {"exactly the limit", {{0.3}, 1}, 0.33, "ok"},
        {"past it", {{100}, 1}, 110.1, "regressed"},
        {"better", {{100}, 1}, 80, "improved"},
        {"from zero", {{0, 0, 0, 0, 0}, 5}, 1, "regressed"},
        {"still zero", {{0, 0, 0, 0, 0}, 5}, 0, "ok"},
        {"mostly zero", {{0, 1, 0, 0, 0}, 5}, 1, "noisy"},
        {"negative", {{-100}, 1}, -80, "regressed"},
        {"wide noise", {{80, 120, 90, 110, 100}, 5}, 125, "noisy"},
        {"one wild baseline", {{99, 101, 100, 900, 100}, 5}, 125, "regressed"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        Comparison result = baselines_compare(&rows[i].baselines, rows[i].value, 0.1, BETTER_LOWER);
        expect_text(rows[i].name, metric_status_name(result.status), rows[i].status);
    }
}

static void test_rates(void)
{
    g_assert_cmpfloat(simulate_failures(1, BETTER_LOWER), <, 1);
    g_assert_cmpfloat(simulate_failures(1, BETTER_HIGHER), <, 1);
    g_assert_cmpfloat(simulate_failures(1.25, BETTER_LOWER), >=, 90);
    g_assert_cmpfloat(simulate_failures(0.75, BETTER_HIGHER), >=, 90);
}

/* The percentage of 40 runs at `truth` that fail, when each feeds the baselines of the next. */
static double simulate_history(double truth)
{
    enum {
        PROJECTS = 1000,
        BEFORE = 10,
        AFTER = 40,
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint failures = 0;
    for (guint project = 0; project < PROJECTS; project++) {
        MetricPoint points[BEFORE + AFTER];
        for (guint run = 0; run < BEFORE + AFTER; run++) {
            points[run] =
                (MetricPoint){1, noisy_value(random, run < BEFORE ? 1 : truth), METRIC_OK, TRUE};
            Baselines baselines = baselines_choose(points, run, 0);
            if (run >= BEFORE)
                points[run].status =
                    baselines_compare(&baselines, points[run].value, 0.1, BETTER_LOWER).status;
            failures += points[run].status == METRIC_REGRESSED;
        }
    }
    g_test_message("%g: %g%%", truth, 100.0 * failures / (PROJECTS * AFTER));
    return 100.0 * failures / (PROJECTS * AFTER);
}

static void test_rates_over_time(void)
{
    g_assert_cmpfloat(simulate_history(1), <, 1);
    g_assert_cmpfloat(simulate_history(1.25), >=, 80);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/metrics/lookup", test_lookup);
    g_test_add_func("/metrics/direction", test_direction);
    g_test_add_func("/metrics/compare", test_compare);
    g_test_add_func("/metrics/rates", test_rates);
    g_test_add_func("/metrics/rates-over-time", test_rates_over_time);
    return g_test_run();
}
