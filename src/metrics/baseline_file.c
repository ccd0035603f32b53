#include "metrics/baseline_file.h"

#include "base/diag.h"
#include "base/json_writer.h"
#include "metrics/lookup.h"

#include <math.h>

#define SCHEMA_KEY "proctor_baselines"

enum {
    SCHEMA = 1
};

struct BaselineFile {
    Json *suites;           /* Of proctor's own file. */
    MetricReport *report;   /* Or the other kind, */
    const MetricGate *gate; /* with what the gate that was last asked about finds in it. */
    GArray *readings;
    GHashTable *by_name;
};

BaselineFile *baseline_file_read(const char *path, GError **error)
{
    g_autoptr(Json) json = json_read_file(path, error);
    if (json == NULL)
        return NULL;
    gint64 schema = json_integer(json, SCHEMA_KEY, 0);
    if (schema > SCHEMA) {
        diag_set(error, "a later release of proctor wrote this baseline file");
        diag_at(error, "%s", path);
        diag_next(error, "upgrade proctor");
        return NULL;
    }
    BaselineFile *file = g_new0(BaselineFile, 1);
    Json *suites = json_member(json, "suites");
    if (schema == 0)
        file->report = metric_report_new(g_steal_pointer(&json));
    else if (json_object_is_type(suites, json_type_object))
        file->suites = json_object_get(suites);
    else
        file->suites = json_object_new_object();
    return file;
}

BaselineFile *baseline_file_edit(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        BaselineFile *empty = g_new0(BaselineFile, 1);
        empty->suites = json_object_new_object();
        return empty;
    }
    g_autoptr(BaselineFile) file = baseline_file_read(path, error);
    if (file == NULL || file->report == NULL)
        return g_steal_pointer(&file);
    diag_set(error, "proctor did not write this baseline file, so it does not replace it");
    diag_at(error, "%s", path);
    diag_next(error, "delete it first, or copy a new report over it");
    return NULL;
}

void baseline_file_free(BaselineFile *file)
{
    if (file == NULL)
        return;
    json_free(file->suites);
    metric_report_free(file->report);
    g_clear_pointer(&file->by_name, g_hash_table_unref);
    g_clear_pointer(&file->readings, g_array_unref);
    g_free(file);
}

static const Reading *find_in_report(BaselineFile *file, const MetricGate *gate, const char *name)
{
    if (file->gate != gate) {
        g_clear_pointer(&file->by_name, g_hash_table_unref);
        g_clear_pointer(&file->readings, g_array_unref);
        file->gate = gate;
        file->readings = readings_new();
        file->by_name = g_hash_table_new(g_str_hash, g_str_equal);
        metric_report_find(file->report, gate->name, file->readings);
        readings_number_namesakes(file->readings);
        for (guint i = 0; i < file->readings->len; i++) {
            Reading *reading = &g_array_index(file->readings, Reading, i);
            g_hash_table_insert(file->by_name, reading->name, reading);
        }
    }
    return g_hash_table_lookup(file->by_name, name);
}

static void add_baseline(Baselines *baselines, double value, const char *unit, const Metric *metric)
{
    if (isfinite(value) && baselines->count < METRIC_MOST_BASELINES)
        baselines->values[baselines->count++] = unit != NULL && metric->unit != NULL
                                                    ? metric_convert(value, unit, metric->unit)
                                                    : value;
}

Baselines baseline_file_get(BaselineFile *file, const char *suite, const MetricGate *gate,
                            const Metric *metric)
{
    Baselines baselines = {0};
    if (file->report != NULL) {
        const Reading *reading = find_in_report(file, gate, metric->name);
        if (reading != NULL && reading->fault == NULL)
            add_baseline(&baselines, reading->value, reading->unit, metric);
        return baselines;
    }
    const Json *entry =
        json_member(json_member(json_member(file->suites, suite), "metrics"), metric->name);
    const Json *values = json_member(entry, "values");
    for (gsize i = 0; i < json_length(values); i++)
        add_baseline(&baselines, json_number(json_item(values, i), NULL, NAN),
                     metric_unit_find(json_text(entry, "unit")), metric);
    return baselines;
}

void baseline_file_begin_suite(BaselineFile *file, const char *suite, const char *machine)
{
    Json *entry = json_object_new_object();
    json_object_object_add(entry, "machine", json_object_new_string(machine));
    json_object_object_add(entry, "metrics", json_object_new_object());
    json_object_object_add(file->suites, suite, entry);
}

void baseline_file_put(BaselineFile *file, const char *suite, const char *name, const char *unit,
                       const Baselines *baselines)
{
    Json *entry = json_object_new_object();
    Json *values = json_object_new_array();
    for (guint i = 0; i < baselines->count; i++)
        json_object_array_add(values, json_object_new_double(baselines->values[i]));
    if (unit != NULL)
        json_object_object_add(entry, "unit", json_object_new_string(unit));
    json_object_object_add(entry, "values", values);
    json_object_object_add(json_member(json_member(file->suites, suite), "metrics"), name, entry);
}

static void put_metrics(JsonWriter *json, Json *metrics)
{
    if (!json_object_is_type(metrics, json_type_object))
        return;
    json_open_object(json, "metrics");
    json_object_object_foreach(metrics, name, entry)
    {
        const Json *values = json_member(entry, "values");
        json_open_object(json, name);
        json_put_optional_text(json, "unit", json_text(entry, "unit"));
        json_open_array(json, "values");
        for (gsize i = 0; i < json_length(values); i++)
            json_put_double(json, NULL, json_number(json_item(values, i), NULL, NAN));
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

gboolean baseline_file_write(const BaselineFile *file, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* A line for each metric, so that a change reads well in a diff. */
    JsonWriter json = {.out = text, .line_depth = 4};
    json_open_object(&json, NULL);
    json_put_int(&json, SCHEMA_KEY, SCHEMA);
    json_open_object(&json, "suites");
    json_object_object_foreach(file->suites, suite, entry)
    {
        json_open_object(&json, suite);
        json_put_optional_text(&json, "machine", json_text(entry, "machine"));
        put_metrics(&json, json_member(entry, "metrics"));
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    return g_file_set_contents(path, text->str, (gssize)text->len, error) ||
           diag_next(error, "check that its folder can be written");
}
