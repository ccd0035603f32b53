#include "store/event_log.h"

#include "base/out_file.h"
#include "store/result_json.h"

#include <string.h>

/* Bounds what a reader must hold for one line. */
enum {
    MOST_CASES_A_LINE = 500,
    MOST_TEXT_A_LINE = 256 * 1024,
};

struct EventLog {
    OutFile *file;
    GPtrArray
        *starting;      /* Ids. Only a suite that lasts until a tick gets an event for its start. */
    GHashTable *stamps; /* From a suite's id to its stamp when it was written. */
};

EventLog *event_log_create(const char *path, GError **error)
{
    OutFile *file = out_file_open_held(path);
    g_string_append_printf(file->text, "%s%d,\"version\":\"%s\"}\n", EVENT_LOG_MARK,
                           EVENT_LOG_SCHEMA, PROCTOR_VERSION);
    if (!out_file_flush(file, error)) {
        out_file_close(file, NULL);
        return NULL;
    }
    EventLog *log = g_new0(EventLog, 1);
    log->file = file;
    log->starting = g_ptr_array_new_with_free_func(g_free);
    log->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return log;
}

void event_log_free(EventLog *log)
{
    if (log == NULL)
        return;
    out_file_close(log->file, NULL);
    g_ptr_array_unref(log->starting);
    g_hash_table_unref(log->stamps);
    g_free(log);
}

gboolean event_log_flush(EventLog *log, GError **error)
{
    out_file_put_back(log->file);
    return out_file_flush(log->file, error);
}

static JsonWriter open_event(EventLog *log, const char *name)
{
    JsonWriter json = {.out = log->file->text};
    json_open_object(&json, NULL);
    json_put_text(&json, "event", name);
    return json;
}

static void close_event(EventLog *log, JsonWriter *json)
{
    json_close(json);
    out_file_spill(log->file);
}

/* Changes if the suite is judged anew after it finished. Never 0. */
static gpointer stamp_of(const SuiteResult *suite)
{
    guint stamp = suite->report->cases->len * 31 + suite->notes->len;
    for (guint i = 0; i < suite->findings->len; i++)
        stamp = stamp * 31 + 1 + ((const Finding *)suite->findings->pdata[i])->severity;
    return GUINT_TO_POINTER((stamp * VERDICT_COUNT + suite->verdict) << 1 | 1);
}

static guint cases_for_one_line(const Report *report, guint first)
{
    guint count = 0;
    for (gsize bytes = 0; first + count < report->cases->len && count < MOST_CASES_A_LINE &&
                          bytes < MOST_TEXT_A_LINE;
         count++) {
        const TestCase *test = report_case(report, first + count);
        bytes += test->message != NULL ? strlen(test->message) : 0;
        bytes += test->detail != NULL ? strlen(test->detail) : 0;
    }
    return count;
}

/* Cases that do not fit in the suite's own line come in lines just before it. */
static void put_suite(EventLog *log, const SuiteResult *suite)
{
    const Report *report = suite->report;
    for (guint first = 0, is_last = FALSE; !is_last;) {
        guint count = cases_for_one_line(report, first);
        is_last = first + count == report->cases->len;
        JsonWriter json = open_event(log, is_last ? "suite-finished" : "cases");
        if (is_last) {
            result_json_put_suite(&json, suite);
            json_put_int(&json, "case_count", report->cases->len);
        }
        result_json_put_cases(&json, report, first, count);
        close_event(log, &json);
        first += count;
    }
    g_hash_table_insert(log->stamps, g_strdup(suite->id), stamp_of(suite));
}

static void put_plan(EventLog *log, const Event *event)
{
    gboolean is_first = event->kind == EVENT_RUN_STARTED;
    JsonWriter json = open_event(log, is_first ? "run-started" : "replanned");
    if (is_first)
        result_json_put_opening(&json, event->run);
    if (event->planned != NULL)
        json_put_texts(&json, "planned", event->planned);
    close_event(log, &json);
}

static void put_starts(EventLog *log)
{
    for (guint i = 0; i < log->starting->len; i++) {
        JsonWriter json = open_event(log, "suite-started");
        json_put_text(&json, "id", log->starting->pdata[i]);
        close_event(log, &json);
    }
    g_ptr_array_set_size(log->starting, 0);
}

static void put_run_finished(EventLog *log, const RunResult *run)
{
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        if (g_hash_table_lookup(log->stamps, suite->id) != stamp_of(suite))
            put_suite(log, suite);
    }
    JsonWriter json = open_event(log, "run-finished");
    result_json_put_ending(&json, run);
    json_put_int(&json, "suite_count", g_hash_table_size(log->stamps));
    close_event(log, &json);
}

void event_log_add(EventLog *log, const Event *event)
{
    guint index;
    switch (event->kind) {
    case EVENT_SUITE_STARTED:
        g_ptr_array_add(log->starting, g_strdup(event->suite_id));
        return;
    case EVENT_SUITE_FINISHED:
        if (g_ptr_array_find_with_equal_func(log->starting, event->suite->id, g_str_equal, &index))
            g_ptr_array_remove_index(log->starting, index);
        put_suite(log, event->suite);
        return;
    case EVENT_RUN_STARTED:
    case EVENT_REPLANNED:
        put_plan(log, event);
        break;
    case EVENT_TICK:
        put_starts(log);
        break;
    case EVENT_RUN_FINISHED:
        put_run_finished(log, event->run);
        break;
    default:
        return;
    }
    out_file_flush(log->file, NULL);
}
