#include "store/event_log.h"

#include "base/diag.h"
#include "base/text.h"
#include "os/file.h"
#include "store/result_json.h"

#include <string.h>

typedef struct {
    StoredRun *stored;
    SuiteResult *next; /* Gathers cases until its own line comes. */
    GHashTable *by_id; /* Of the suites in `arrivals`, which owns them while the file is read. */
} Reading;

gboolean event_log_is_at(const char *path)
{
    OsFileInfo info;
    if (os_file_info(path, true, &info) != 0 || info.kind != OS_FILE_REGULAR)
        return FALSE;
    g_autoptr(TextSource) source = text_open(path, NULL);
    gsize length;
    return source != NULL &&
           g_str_has_prefix(text_peek(source, strlen(EVENT_LOG_MARK), &length), EVENT_LOG_MARK);
}

void stored_run_free(StoredRun *stored)
{
    if (stored == NULL)
        return;
    run_result_free(stored->run);
    g_ptr_array_unref(stored->planned);
    g_ptr_array_unref(stored->begun);
    g_ptr_array_unref(stored->arrivals);
    g_free(stored);
}

static gboolean take_suite(Reading *reading, const Json *event)
{
    StoredRun *stored = reading->stored;
    SuiteResult *suite = reading->next;
    result_json_take_cases(event, suite->report);
    if (json_integer(event, "case_count", -1) != suite->report->cases->len)
        return FALSE;
    result_json_take_suite(event, suite);
    reading->next = suite_result_new(NULL);

    guint index;
    while (g_ptr_array_find_with_equal_func(stored->begun, suite->id, g_str_equal, &index))
        g_ptr_array_remove_index(stored->begun, index);
    SuiteResult *earlier = g_hash_table_lookup(reading->by_id, suite->id);
    g_hash_table_replace(reading->by_id, suite->id, suite);
    if (earlier != NULL && g_ptr_array_find(stored->arrivals, earlier, &index))
        stored->arrivals->pdata[index] = suite;
    else
        g_ptr_array_add(stored->arrivals, suite);
    suite_result_free(earlier);
    return TRUE;
}

static void take_plan(StoredRun *stored, const Json *event)
{
    g_autofree char **ids = json_texts(event, "planned");
    g_ptr_array_set_size(stored->planned, 0);
    for (char **id = ids; *id != NULL; id++)
        g_ptr_array_add(stored->planned, *id);
}

/* Gives FALSE where the file stops making sense. */
static gboolean take_event(Reading *reading, const Json *event)
{
    StoredRun *stored = reading->stored;
    if (json_text_is(event, "event", "suite-finished"))
        return take_suite(reading, event);
    if (json_text_is(event, "event", "cases")) {
        result_json_take_cases(event, reading->next->report);
    } else if (json_text_is(event, "event", "suite-started") && json_text(event, "id") != NULL) {
        g_ptr_array_add(stored->begun, g_strdup(json_text(event, "id")));
    } else if (json_text_is(event, "event", "run-started")) {
        result_json_take_opening(event, stored->run);
        take_plan(stored, event);
    } else if (json_text_is(event, "event", "replanned")) {
        take_plan(stored, event);
    } else if (json_text_is(event, "event", "run-finished")) {
        if (json_integer(event, "suite_count", -1) != stored->arrivals->len)
            return FALSE;
        result_json_take_ending(event, stored->run);
        stored->finished = TRUE;
    }
    return event != NULL;
}

/* A line is as long as its one failure's output, which may be past the limit of text_next_line().
 */
static Json *next_event(TextSource *source, gboolean *at_end)
{
    gsize length;
    const char *text = text_peek(source, 1, &length);
    const char *end = memchr(text, '\n', length);
    for (gsize seen = 0; end == NULL && length > seen && length < JSON_SIZE_LIMIT;) {
        seen = length;
        text = text_peek(source, 2 * seen, &length);
        end = memchr(text + seen, '\n', length - seen);
    }
    *at_end = length == 0;
    length = end != NULL ? (gsize)(end + 1 - text) : length;
    Json *event = json_read_line(text, length);
    text_skip(source, length);
    return event;
}

static void settle_suites(Reading *reading)
{
    StoredRun *stored = reading->stored;
    GPtrArray *suites = stored->run->suites;
    gpointer suite;
    for (guint i = 0; i < stored->planned->len; i++) {
        if (g_hash_table_steal_extended(reading->by_id, stored->planned->pdata[i], NULL, &suite))
            g_ptr_array_add(suites, suite);
    }
    for (guint i = 0; i < stored->arrivals->len; i++) {
        SuiteResult *arrival = stored->arrivals->pdata[i];
        if (g_hash_table_contains(reading->by_id, arrival->id))
            g_ptr_array_add(suites, arrival);
        counts_add(&stored->run->counts, &arrival->counts);
    }
}

static gboolean check_schema(TextSource *source, GError **error)
{
    gboolean at_end;
    g_autoptr(Json) header = next_event(source, &at_end);
    if (json_integer(header, "schema", EVENT_LOG_SCHEMA) <= EVENT_LOG_SCHEMA)
        return TRUE;
    diag_set(error, "a later release of proctor wrote this run");
    diag_at(error, "%s", text_origin(source));
    return diag_next(error, "upgrade proctor");
}

StoredRun *event_log_read(const char *path, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    if (source == NULL || !check_schema(source, error))
        return NULL;
    g_autoptr(StoredRun) stored = g_new0(StoredRun, 1);
    stored->run = run_result_new();
    stored->run->verdict = VERDICT_UNTRUSTED;
    stored->planned = g_ptr_array_new_with_free_func(g_free);
    stored->begun = g_ptr_array_new_with_free_func(g_free);
    stored->arrivals = g_ptr_array_new();

    Reading reading = {stored, suite_result_new(NULL), g_hash_table_new(g_str_hash, g_str_equal)};
    gboolean at_end = FALSE;
    for (gboolean sound = TRUE; sound;) {
        g_autoptr(Json) event = next_event(source, &at_end);
        sound = take_event(&reading, event);
    }
    stored->finished &= at_end;
    settle_suites(&reading);
    suite_result_free(reading.next);
    g_hash_table_unref(reading.by_id);
    return text_check(source, error) ? g_steal_pointer(&stored) : NULL;
}
