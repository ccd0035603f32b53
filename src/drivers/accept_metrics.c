#include "drivers/accept_metrics.h"

#include "base/diag.h"
#include "metrics/baseline_file.h"
#include "store/metric_history.h"
#include "store/run_record.h"
#include "verdict/wording.h"

/* From its name to each wanted Suite * that has metrics. */
static GHashTable *choose_suites(const Settings *settings, char *const *names, GError **error)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const char *const *wanted = (const char *const *)names;
    for (guint i = 0; i < settings->suites->len; i++) {
        Suite *suite = settings->suites->pdata[i];
        if (suite->metrics == NULL)
            continue;
        g_hash_table_add(known, suite->name);
        g_hash_table_add(known, suite->group);
        if (*wanted == NULL || g_strv_contains(wanted, suite->name) ||
            g_strv_contains(wanted, suite->group))
            g_hash_table_insert(chosen, suite->name, suite);
    }
    for (; *wanted != NULL; wanted++) {
        if (g_hash_table_contains(known, *wanted))
            continue;
        g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(known, NULL);
        diag_set(error, "no suite named '%s' has `metrics`", *wanted);
        diag_next(error, "give it that key, and run it");
        diag_suggest(error, *wanted, list);
        return NULL;
    }
    return g_steal_pointer(&chosen);
}

/* When the last run began whose values may be baselines; 0 if there is none. */
static gint64 last_sound_run(const MetricHistory *history)
{
    gint64 last_us = 0;
    for (guint i = 0; i < history->series->len; i++) {
        const GArray *points = ((const MetricSeries *)history->series->pdata[i])->points;
        for (guint n = 0; n < points->len; n++) {
            const MetricPoint *point = &g_array_index(points, MetricPoint, n);
            last_us = point->is_sound ? MAX(last_us, point->at_us) : last_us;
        }
    }
    return last_us;
}

static gboolean write_file(const MetricHistory *history, const char *key, const char *path,
                           GError **error)
{
    g_autoptr(BaselineFile) file = baseline_file_edit(path, error);
    if (file == NULL)
        return FALSE;
    gint64 last_us = last_sound_run(history);
    baseline_file_begin_suite(file, key, history->machine);
    for (guint i = 0; i < history->series->len; i++) {
        const MetricSeries *series = history->series->pdata[i];
        Baselines baselines = metric_series_baselines(series);
        const MetricPoint *last =
            &g_array_index(series->points, MetricPoint, series->points->len - 1);
        if (baselines.count > 0 && last->at_us >= last_us)
            baseline_file_put(file, key, series->name, series->unit, &baselines);
    }
    return baseline_file_write(file, path, error);
}

/* Says what it did; NULL on an error. */
static char *accept_suite(const Settings *settings, const Suite *suite, MetricHistory *history,
                          const char *key, GError **error)
{
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    for (guint i = 0; i < history->series->len; i++) {
        MetricSeries *series = history->series->pdata[i];
        if (metric_series_accept(series))
            g_ptr_array_add(moved, series->name);
    }
    const char *file = suite->metrics->baseline;
    g_autofree char *path = file != NULL ? g_canonicalize_filename(file, settings->root) : NULL;
    if ((path != NULL && !write_file(history, key, path, error)) ||
        !metric_history_save(history, settings->root, error))
        return NULL;
    if (file != NULL)
        return g_strdup_printf("%s: wrote %s, from runs on %s", key, file, history->machine);
    g_autofree char *list = wording_list((const char *const *)moved->pdata, moved->len);
    return moved->len > 0 ? g_strdup_printf("%s: new baselines for %s", key, list)
                          : g_strdup_printf("%s: its values agree with their baselines", key);
}

gboolean accept_metrics(const Settings *settings, char *const *names, GPtrArray *done,
                        GError **error)
{
    g_autoptr(GHashTable) suites = choose_suites(settings, names, error);
    if (suites == NULL)
        return FALSE;
    g_autoptr(GPtrArray) histories = metric_history_load_all(settings->root);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < histories->len; i++) {
        MetricHistory *history = histories->pdata[i];
        const Suite *suite = g_hash_table_lookup(suites, history->suite);
        g_autofree char *key = suite_key(history->suite, history->params);
        if (suite == NULL || last_sound_run(history) == 0 || !g_hash_table_add(seen, g_strdup(key)))
            continue;
        char *line = accept_suite(settings, suite, history, key, error);
        if (line == NULL)
            return FALSE;
        g_ptr_array_add(done, line);
    }
    if (done->len > 0)
        return TRUE;
    diag_set(error, "the history has no metrics that could be baselines");
    return diag_next(error, "run the suite with no filter, until its tests, `max` and `min` pass");
}
