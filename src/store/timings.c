#include "store/timings.h"

#include "base/diag.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/out_file.h"
#include "store/run_record.h"

#include <math.h>
#include <string.h>

enum {
    TIMINGS_SCHEMA = 1,
    MOST_SECONDS = 10 * 1000 * 1000,
    /* A case is named if it takes this long, and at least one part in so many of its suite. */
    SHORTEST_NAMED_US = 1000,
    MOST_CASES_NAMED = 1000,
};

struct Timings {
    char *path;
    GTree *suites; /* From a suite's key to its SuiteTiming. */
};

char *timings_case_name(const char *name)
{
    gsize length = g_str_has_suffix(name, ")") ? strcspn(name, "(") : strlen(name);
    return g_strchomp(g_strndup(name, length));
}

static void case_timing_clear(gpointer data)
{
    g_free(((CaseTiming *)data)->name);
}

static void suite_timing_free(gpointer data)
{
    g_array_unref(((SuiteTiming *)data)->cases);
    g_free(data);
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static int compare_cases(gconstpointer a, gconstpointer b)
{
    return strcmp(((const CaseTiming *)a)->name, ((const CaseTiming *)b)->name);
}

/* Takes `key`. */
static SuiteTiming *add_suite(Timings *timings, char *key)
{
    SuiteTiming *timing = g_new0(SuiteTiming, 1);
    timing->cases = g_array_new(FALSE, FALSE, sizeof(CaseTiming));
    g_array_set_clear_func(timing->cases, case_timing_clear);
    g_tree_replace(timings->suites, key, timing);
    return timing;
}

static gboolean take_seconds(const Json *json, const char *name, gint64 *us, GError **error)
{
    double seconds = json_number(json, NULL, -1);
    if (!(seconds >= 0 && seconds <= MOST_SECONDS))
        return diag_set(error, "the time of '%s' is not a number of seconds", name);
    *us = llround(seconds * G_USEC_PER_SEC);
    return TRUE;
}

static gboolean take_suite(SuiteTiming *timing, const char *key, const Json *json, GError **error)
{
    if (!json_object_is_type(json, json_type_object))
        return take_seconds(json, key, &timing->us, error);
    const Json *others = json_member(json, "other_seconds");
    timing->other_count = CLAMP(json_integer(json, "other_cases", 0), 0, G_MAXINT32);
    if (!take_seconds(json_member(json, "seconds"), key, &timing->us, error) ||
        (others != NULL && !take_seconds(others, key, &timing->other_us, error)))
        return FALSE;
    Json *cases = json_member(json, "cases");
    if (!json_object_is_type(cases, json_type_object))
        return cases == NULL || diag_set(error, "the cases of '%s' are not an object", key);
    json_object_object_foreach(cases, name, seconds)
    {
        CaseTiming one = {g_strdup(name)};
        gboolean is_time = take_seconds(seconds, name, &one.us, error);
        g_array_append_val(timing->cases, one);
        if (!is_time)
            return FALSE;
    }
    g_array_sort(timing->cases, compare_cases);
    return TRUE;
}

static gboolean take_suites(Timings *timings, const Json *json, GError **error)
{
    Json *suites = json_member(json, "suites");
    if (json_integer(json, "schema", 0) != TIMINGS_SCHEMA ||
        !json_object_is_type(suites, json_type_object))
        return diag_set(error, "this is not a timings file of schema %d", TIMINGS_SCHEMA);
    json_object_object_foreach(suites, key, value)
    {
        if (!take_suite(add_suite(timings, g_strdup(key)), key, value, error))
            return FALSE;
    }
    return TRUE;
}

Timings *timings_read(const char *root, GError **error)
{
    g_autoptr(Timings) timings = g_new0(Timings, 1);
    timings->path = g_build_filename(root, TIMINGS_FILE_NAME, NULL);
    timings->suites = g_tree_new_full(compare_keys, NULL, g_free, suite_timing_free);
    if (!g_file_test(timings->path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&timings);
    g_autoptr(Json) json = json_read_file(timings->path, error);
    if (json != NULL && take_suites(timings, json, error))
        return g_steal_pointer(&timings);
    if (json != NULL)
        diag_at(error, "%s", timings->path);
    diag_next(error, "remove the file, and write it anew with: proctor timings");
    return NULL;
}

void timings_free(Timings *timings)
{
    if (timings == NULL)
        return;
    g_tree_unref(timings->suites);
    g_free(timings->path);
    g_free(timings);
}

const SuiteTiming *timings_of(const Timings *timings, const char *name, const char *params)
{
    g_autofree char *key = suite_key(name, params);
    return g_tree_lookup(timings->suites, key);
}

/* Cases that ran side by side took longer in all than their suite did. */
static void learn_cases(SuiteTiming *timing, const Report *report)
{
    g_autoptr(GArray) all = g_array_sized_new(FALSE, FALSE, sizeof(CaseTiming), report->cases->len);
    g_array_set_clear_func(all, case_timing_clear);
    gint64 total = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        CaseTiming one = {timings_case_name(test->name), test_case_microseconds(test)};
        g_array_append_val(all, one);
        total += one.us;
    }
    timing->us = MAX(timing->us, total);
    g_array_sort(all, compare_cases);
    for (guint i = 0; i < all->len;) {
        CaseTiming sum = g_array_index(all, CaseTiming, i);
        while (++i < all->len && compare_cases(&sum, &g_array_index(all, CaseTiming, i)) == 0)
            sum.us += g_array_index(all, CaseTiming, i).us;
        if (sum.us >= MAX(total / MOST_CASES_NAMED, SHORTEST_NAMED_US)) {
            sum.name = g_strdup(sum.name);
            g_array_append_val(timing->cases, sum);
        } else {
            timing->other_count++;
            timing->other_us += sum.us;
        }
    }
}

gboolean timings_learn(Timings *timings, const SuiteResult *suite)
{
    if (suite->reused || (suite_outcome(suite) & OUTCOME_COMPLETE) == 0)
        return FALSE;
    SuiteTiming *timing = add_suite(timings, suite_key(suite->name, suite->params));
    timing->us = suite->duration_us;
    if (suite->splits)
        learn_cases(timing, suite->report);
    return TRUE;
}

static gboolean put_suite(gpointer key, gpointer value, gpointer json)
{
    const SuiteTiming *timing = value;
    if (timing->cases->len == 0 && timing->other_count == 0) {
        json_put_seconds(json, key, timing->us);
        return FALSE;
    }
    json_open_object(json, key);
    json_put_seconds(json, "seconds", timing->us);
    json_put_int(json, "other_cases", timing->other_count);
    json_put_seconds(json, "other_seconds", timing->other_us);
    json_open_object(json, "cases");
    for (guint i = 0; i < timing->cases->len; i++) {
        const CaseTiming *one = &g_array_index(timing->cases, CaseTiming, i);
        json_put_seconds(json, one->name, one->us);
    }
    json_close(json);
    json_close(json);
    return FALSE;
}

gboolean timings_write(const Timings *timings, GError **error)
{
    OutFile *file = out_file_replace(timings->path);
    JsonWriter json = {.out = file->text, .line_depth = 4};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", TIMINGS_SCHEMA);
    json_open_object(&json, "suites");
    g_tree_foreach(timings->suites, put_suite, &json);
    json_close(&json);
    json_close(&json);
    return out_file_close(file, error);
}
