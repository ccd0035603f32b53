#include "store/metric_history.h"

#include "base/digits.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/out_file.h"
#include "os/machine.h"
#include "store/layout.h"
#include "store/run_record.h"

#include <math.h>
#include <string.h>

#define FOLDER LAYOUT_HISTORY "/metrics"

enum {
    SCHEMA = 1,
    POINTS_KEPT = 60, /* Besides older ones that are still baselines. */
    DAYS_KEPT = 180,  /* Of a metric that its suite no longer reports. */
};

char *metric_history_this_machine(void)
{
    const char *named = g_getenv("PROCTOR_MACHINE");
    if (named != NULL && *named != '\0')
        return g_utf8_make_valid(named, -1);
    OsMachine machine;
    char processor[128];
    os_machine_describe(&machine);
    os_machine_processor(processor, sizeof processor);
    return g_strdup_printf("%s %s, %u x %s", machine.system, machine.architecture,
                           g_get_num_processors(), *processor != '\0' ? processor : "processor");
}

static void series_free(gpointer data)
{
    MetricSeries *series = data;
    g_free(series->name);
    g_array_unref(series->points);
    g_free(series);
}

static MetricHistory *history_new(const char *suite, const char *params, const char *machine)
{
    MetricHistory *history = g_new(MetricHistory, 1);
    *history = (MetricHistory){g_strdup(suite), g_strdup(params), g_strdup(machine),
                               .series = g_ptr_array_new_with_free_func(series_free),
                               .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return history;
}

void metric_history_free(MetricHistory *history)
{
    if (history == NULL)
        return;
    g_free(history->suite);
    g_free(history->params);
    g_free(history->machine);
    g_hash_table_unref(history->by_name);
    g_ptr_array_unref(history->series);
    g_free(history);
}

/* Keeps the series in order of time, and in the unit of its latest addition. */
static MetricSeries *add_point(MetricHistory *history, const char *name, const char *unit,
                               MetricPoint point)
{
    MetricSeries *series = g_hash_table_lookup(history->by_name, name);
    if (series == NULL) {
        series = g_new(MetricSeries, 1);
        *series = (MetricSeries){g_strdup(name), unit, 0, g_array_new(FALSE, FALSE, sizeof point)};
        g_ptr_array_add(history->series, series);
        g_hash_table_insert(history->by_name, series->name, series);
    }
    MetricPoint *points = (MetricPoint *)series->points->data;
    guint place = series->points->len;
    for (guint i = 0; unit != series->unit && unit != NULL && series->unit != NULL && i < place;
         i++)
        points[i].value = metric_convert(points[i].value, series->unit, unit);
    series->unit = unit;
    while (place > 0 && points[place - 1].at_us > point.at_us)
        place--;
    if (place == 0 || points[place - 1].at_us != point.at_us)
        g_array_insert_val(series->points, place, point);
    history->latest_us = MAX(history->latest_us, point.at_us);
    return series;
}

/* A point is "TIME VALUE MARK": a series is one string, since json-c is slow with many
 * small lists.
 * The mark is the status, after a "!" if the run was not sound. */
static void take_series(MetricHistory *history, const Json *json)
{
    const char *name = json_text(json, "name");
    const char *unit = metric_unit_find(json_text(json, "unit"));
    g_autofree char *text = g_strdup(json_text(json, "points"));
    for (char *at = text; name != NULL && at != NULL && *at != '\0';) {
        MetricPoint point = {g_ascii_strtoll(at, &at, 10)};
        point.value = g_ascii_strtod(at, &at);
        char *mark = at + strspn(at, " ");
        at = strchr(mark, ';');
        if (at == NULL || !isfinite(point.value) || point.at_us <= 0)
            return;
        *at++ = '\0';
        point.is_sound = *mark != '!';
        point.status = metric_status_from_name(mark + !point.is_sound);
        add_point(history, name, unit, point)->since_us = json_integer(json, "since_us", 0);
    }
}

static MetricHistory *read_file(const char *path)
{
    g_autoptr(Json) json = json_read_file(path, NULL);
    gint64 schema = json_integer(json, "schema", 0);
    if (schema > SCHEMA) {
        MetricHistory *unread = history_new("", "", "");
        unread->is_of_later_release = TRUE;
        return unread;
    }
    const char *suite = json_text(json, "suite");
    const char *params = json_text(json, "params");
    const char *machine = json_text(json, "machine");
    if (schema != SCHEMA || suite == NULL || params == NULL || machine == NULL)
        return NULL;
    MetricHistory *history = history_new(suite, params, machine);
    const Json *items = json_member(json, "metrics");
    for (gsize i = 0; i < json_length(items); i++)
        take_series(history, json_item(items, i));
    return history;
}

static char *path_of(const char *root, const char *suite, const char *params, const char *machine)
{
    g_autofree char *folder = layout_path(root, FOLDER);
    g_autofree char *key = g_strjoin("\n", suite, params, machine, NULL);
    return g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.json", folder, name_hash(key));
}

MetricHistory *metric_history_load(const char *root, const char *suite, const char *params,
                                   const char *machine)
{
    g_autofree char *path = path_of(root, suite, params, machine);
    MetricHistory *history = read_file(path);
    return history != NULL ? history : history_new(suite, params, machine);
}

static int latest_first(gconstpointer a, gconstpointer b)
{
    const MetricHistory *left = *(MetricHistory *const *)a;
    const MetricHistory *right = *(MetricHistory *const *)b;
    if (left->latest_us != right->latest_us)
        return left->latest_us > right->latest_us ? -1 : 1;
    int order = strcmp(left->suite, right->suite);
    return order != 0 ? order : strcmp(left->params, right->params);
}

GPtrArray *metric_history_load_all(const char *root)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)metric_history_free);
    g_autofree char *folder = layout_path(root, FOLDER);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(MetricHistory) history = g_str_has_suffix(name, ".json") ? read_file(path) : NULL;
        if (history != NULL && history->series->len > 0)
            g_ptr_array_add(all, g_steal_pointer(&history));
    }
    g_ptr_array_sort(all, latest_first);
    return all;
}

static void put_series(JsonWriter *json, const MetricSeries *series, GString *text)
{
    const MetricPoint *points = (const MetricPoint *)series->points->data;
    guint count = series->points->len;
    /* However long a regression lasts, it does not push the baselines out. */
    guint usable = 0;
    for (guint i = 0; i < count; i++)
        usable += points[i].is_sound && points[i].status < METRIC_NOISY;
    g_string_truncate(text, 0);
    for (guint i = 0; i < count; i++) {
        const MetricPoint *point = &points[i];
        gboolean is_usable = point->is_sound && point->status < METRIC_NOISY;
        usable -= is_usable;
        if (count - i > POINTS_KEPT && (!is_usable || usable >= METRIC_MOST_BASELINES))
            continue;
        char value[G_ASCII_DTOSTR_BUF_SIZE];
        digits_append(text, point->at_us);
        g_string_append_c(text, ' ');
        g_string_append(text, g_ascii_formatd(value, sizeof value, "%.15g", point->value));
        g_string_append(text, point->is_sound ? " " : " !");
        g_string_append(text, metric_status_name(point->status));
        g_string_append_c(text, ';');
    }
    json_open_object(json, NULL);
    json_put_text(json, "name", series->name);
    json_put_optional_text(json, "unit", series->unit);
    json_put_int(json, "since_us", series->since_us);
    json_put_text(json, "points", text->str);
    json_close(json);
}

gboolean metric_history_save(const MetricHistory *history, const char *root, GError **error)
{
    if (history->is_of_later_release)
        return TRUE;
    g_autofree char *folder = layout_make(root, FOLDER, error);
    if (folder == NULL)
        return FALSE;
    g_autofree char *path = path_of(root, history->suite, history->params, history->machine);
    OutFile *file = out_file_replace(path);
    g_autoptr(GString) scratch = g_string_new(NULL);
    JsonWriter json = {.out = file->text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", SCHEMA);
    json_put_text(&json, "suite", history->suite);
    json_put_text(&json, "params", history->params);
    json_put_text(&json, "machine", history->machine);
    json_open_array(&json, "metrics");
    for (guint i = 0; i < history->series->len; i++) {
        const MetricSeries *series = history->series->pdata[i];
        gint64 last_us = g_array_index(series->points, MetricPoint, series->points->len - 1).at_us;
        if (history->latest_us - last_us < DAYS_KEPT * G_TIME_SPAN_DAY)
            put_series(&json, series, scratch);
        out_file_spill(file);
    }
    json_close(&json);
    json_close(&json);
    return out_file_close(file, error);
}

Baselines metric_series_baselines(const MetricSeries *series)
{
    return baselines_choose((const MetricPoint *)series->points->data, series->points->len,
                            series->since_us);
}

Baselines metric_history_baselines(const MetricHistory *history, const Metric *metric)
{
    const MetricSeries *series = g_hash_table_lookup(history->by_name, metric->name);
    if (series == NULL)
        return (Baselines){0};
    Baselines baselines = metric_series_baselines(series);
    for (guint i = 0; series->unit != NULL && metric->unit != NULL && i < baselines.count; i++)
        baselines.values[i] = metric_convert(baselines.values[i], series->unit, metric->unit);
    return baselines;
}

gboolean metric_series_accept(MetricSeries *series)
{
    int side = 0;
    gint64 first_us = 0;
    for (guint i = series->points->len; i-- > 0;) {
        MetricPoint *point = &g_array_index(series->points, MetricPoint, i);
        if (!point->is_sound)
            continue;
        int its_side = point->status == METRIC_IMPROVED ? -1 : point->status >= METRIC_NOISY;
        if (its_side == 0 || (side != 0 && its_side != side) || point->at_us < series->since_us)
            break;
        side = its_side;
        point->status = METRIC_OK;
        first_us = point->at_us;
    }
    if (side != 0)
        series->since_us = first_us;
    return side != 0;
}

/* A benchmark that broke, ran in part or had errors may be fast for that very reason. */
static gboolean is_sound(const SuiteResult *suite)
{
    gboolean sound = !suite->partial && !suite->interrupted && !suite->measurements->lacks_values;
    for (guint i = 0; i < suite->findings->len; i++) {
        const Finding *finding = suite->findings->pdata[i];
        sound &= finding->severity < SEVERITY_UNTRUSTED || finding->code == FINDING_METRIC ||
                 finding->code == FINDING_UNMEASURED;
    }
    for (guint i = 0; i < suite->measurements->metrics->len; i++)
        sound &= g_array_index(suite->measurements->metrics, Metric, i).status != METRIC_OVER_LIMIT;
    return sound;
}

void metric_history_add_run(const char *root, const RunResult *run)
{
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        const Measurements *measured = suite->measurements;
        if (measured == NULL || measured->metrics->len == 0 || suite->instrumented)
            continue;
        g_autoptr(MetricHistory) history =
            metric_history_load(root, suite->name, suite->params, measured->machine);
        gboolean sound = is_sound(suite);
        for (guint n = 0; n < measured->metrics->len; n++) {
            const Metric *metric = &g_array_index(measured->metrics, Metric, n);
            add_point(history, metric->name, metric->unit,
                      (MetricPoint){run->started_at_us, metric->value, metric->status, sound});
        }
        metric_history_save(history, root, NULL);
    }
}
