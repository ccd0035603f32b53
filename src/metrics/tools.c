#include "metrics/tools.h"

#include "metrics/statistics.h"
#include "model/metric.h"

#include <math.h>
#include <string.h>

static void benchmark_free(gpointer data)
{
    Benchmark *benchmark = data;
    g_free(benchmark->name);
    g_ptr_array_unref(benchmark->labels);
    json_free(benchmark->fields);
    g_free(benchmark->fault);
    g_free(benchmark);
}

static Benchmark *add_benchmark(GPtrArray *benchmarks, const char *name, const char *time_unit)
{
    Benchmark *benchmark = g_new(Benchmark, 1);
    *benchmark =
        (Benchmark){g_strdup(name != NULL ? name : ""), g_ptr_array_new_with_free_func(g_free),
                    json_object_new_object(), metric_unit_find(time_unit)};
    g_ptr_array_add(benchmarks, benchmark);
    return benchmark;
}

static void add_fields(Benchmark *benchmark, Json *from)
{
    if (!json_object_is_type(from, json_type_object))
        return;
    json_object_object_foreach(from, key, value)
        json_object_object_add(benchmark->fields, key, json_object_get(value));
}

/* Each number becomes the median of the repetitions, or NaN if one of them lacks it. */
static void add_medians(Benchmark *benchmark, const GPtrArray *rows)
{
    g_autofree double *values = g_new(double, rows->len);
    Json *first = rows->pdata[0];
    json_object_object_foreach(first, key, value)
    {
        if (isnan(json_number(value, NULL, NAN)))
            continue;
        gboolean is_whole = TRUE;
        for (guint i = 0; i < rows->len; i++) {
            values[i] = json_number(rows->pdata[i], key, NAN);
            is_whole &= isfinite(values[i]) != 0;
        }
        double median = is_whole ? statistics_median(values, rows->len) : NAN;
        json_object_object_add(benchmark->fields, key, json_object_new_double(median));
    }
}

static void add_google_benchmark(GPtrArray *benchmarks, const GPtrArray *rows)
{
    Json *first = rows->pdata[0];
    const char *name = json_text(first, "run_name");
    Benchmark *benchmark = add_benchmark(benchmarks, name, json_text(first, "time_unit"));
    add_fields(benchmark, first);
    if (rows->len > 1)
        add_medians(benchmark, rows);
    /* One that gave up still reports times of 0. */
    for (guint i = 0; i < rows->len && benchmark->fault == NULL; i++) {
        if (json_is_true(rows->pdata[i], "error_occurred"))
            benchmark->fault = g_strdup("the benchmark reported an error");
        else if (json_is_true(rows->pdata[i], "skipped"))
            benchmark->fault = g_strdup("the benchmark was skipped");
    }
}

static void read_google_benchmark(const Json *rows, GPtrArray *benchmarks)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < json_length(rows); i++) {
        Json *row = json_item(rows, i);
        const char *name = json_text(row, "run_name");
        if (name == NULL)
            continue;
        GPtrArray *group = g_hash_table_lookup(by_name, name);
        /* The median stands in for repetitions that the report leaves out. */
        if (json_text_is(row, "run_type", "aggregate") &&
            (group != NULL || !json_text_is(row, "aggregate_name", "median")))
            continue;
        if (group == NULL) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_name, (gpointer)name, group);
        }
        g_ptr_array_add(group, row);
    }
    for (guint i = 0; i < groups->len; i++)
        add_google_benchmark(benchmarks, groups->pdata[i]);
}

static void add_dotnet_label(Benchmark *benchmark, const char *label)
{
    g_ptr_array_add(benchmark->labels, g_strdup(label));
    if (strchr(label, '(') != NULL)
        g_ptr_array_add(benchmark->labels, g_strndup(label, strcspn(label, "(")));
}

static void read_benchmarkdotnet(const Json *rows, GPtrArray *benchmarks)
{
    for (gsize i = 0; i < json_length(rows); i++) {
        const Json *row = json_item(rows, i);
        Json *statistics = json_member(row, "Statistics");
        Benchmark *benchmark = add_benchmark(benchmarks, json_text(row, "FullName"), "ns");
        add_fields(benchmark, (Json *)row);
        add_fields(benchmark, json_member(row, "Memory"));
        add_fields(benchmark, statistics);
        add_fields(benchmark, json_member(statistics, "Percentiles"));
        if (statistics == NULL)
            benchmark->fault = g_strdup("the benchmark failed to build or to run");
        /* "Space.Type.Method(N: 1.5)" also goes by each of its endings, and with no parameters. */
        const char *name = benchmark->name;
        add_dotnet_label(benchmark, name);
        for (const char *at = name; *at != '\0' && *at != '('; at++) {
            if (*at == '.')
                add_dotnet_label(benchmark, at + 1);
        }
    }
}

enum {
    STATUS_NOT_EXECUTABLE = 126, /* From here on, a status is the shell's. */
};

static void read_hyperfine(const Json *rows, GPtrArray *benchmarks)
{
    for (gsize i = 0; i < json_length(rows); i++) {
        Json *row = json_item(rows, i);
        Benchmark *benchmark = add_benchmark(benchmarks, json_text(row, "command"), "s");
        add_fields(benchmark, row);
        /* Other codes are what --ignore-failure is for. A signal's is null. */
        const Json *codes = json_member(row, "exit_codes");
        for (gsize n = 0; n < json_length(codes) && benchmark->fault == NULL; n++) {
            const Json *code = json_item(codes, n);
            if (code == NULL || json_object_get_int(code) >= STATUS_NOT_EXECUTABLE)
                benchmark->fault = g_strdup("the command did not start, or crashed");
        }
    }
}

static const struct {
    const char *list, *mark, *other_mark; /* The first item of the list has both keys. */
    void (*read)(const Json *rows, GPtrArray *benchmarks);
} tools[] = {
    {"benchmarks", "run_name", "run_type", read_google_benchmark},
    {"Benchmarks", "FullName", "DisplayInfo", read_benchmarkdotnet},
    {"results", "command", "times", read_hyperfine},
};

GPtrArray *tools_read_benchmarks(const Json *report)
{
    GPtrArray *benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++) {
        const Json *rows = json_member(report, tools[i].list);
        if (json_member(json_item(rows, 0), tools[i].mark) != NULL &&
            json_member(json_item(rows, 0), tools[i].other_mark) != NULL)
            tools[i].read(rows, benchmarks);
    }
    return benchmarks;
}

gboolean tools_field_is_time(const char *key)
{
    static const char *const keys[] = {
        "real_time", "cpu_time", "mean",   "median", "min", "max", "stddev", "user",
        "system",    "Mean",     "Median", "Min",    "Max", "Q1",  "Q3",     "StandardDeviation",
        NULL};
    return g_strv_contains(keys, key) || (key[0] == 'P' && g_ascii_isdigit(key[1]));
}
