/* tools.h: the reports of benchmark tools, brought into one shape. */
#ifndef METRICS_TOOLS_H
#define METRICS_TOOLS_H

#include "base/json.h"

typedef struct {
    char *name;
    GPtrArray *labels; /* char *: the other names that it answers to. */
    Json *fields;
    const char *time_unit;
    char *fault; /* NULL, or why the tool has no values for it. */
} Benchmark;

/* The Benchmark * of a report by Google Benchmark, BenchmarkDotNet or hyperfine; otherwise none. */
GPtrArray *tools_read_benchmarks(const Json *report);

/* Whether the field with this key holds a time, in the reports of those tools. */
gboolean tools_field_is_time(const char *key);

#endif
