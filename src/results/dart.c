/* The events of the JSON reporter of `dart test` and `flutter test`. */
#include "results/draft.h"
#include "results/json_lines.h"

typedef struct {
    Draft draft;
    double started_ms;
} RunningTest;

/* The tables are keyed by the ids in the events. */
typedef struct {
    Report *report;
    GHashTable *suite_paths, *group_names;
    GTree *running;       /* RunningTest */
    GHashTable *finished; /* The case's position in the report, from 1. */
    gboolean in_run, has_ended_once;
    guint failures;
} Dart;

static gpointer id_of(const Json *json, const char *key)
{
    return GINT_TO_POINTER((gint)json_integer(json, key, -1));
}

static void free_test(gpointer data)
{
    RunningTest *test = data;
    draft_clear(&test->draft);
    g_free(test);
}

static void begin_test(Dart *dart, const Json *event)
{
    const Json *described = json_member(event, "test");
    const Json *groups = json_member(described, "groupIDs");
    const char *path = g_hash_table_lookup(dart->suite_paths, id_of(described, "suiteID"));
    const char *group = g_hash_table_lookup(
        dart->group_names, id_of(json_item(groups, json_length(groups) - 1), NULL));

    RunningTest *test = g_new0(RunningTest, 1);
    test->started_ms = json_number(event, "time", 0);
    Draft *draft = &test->draft;
    draft_init(draft, dart->report);
    draft_begin(draft, text_is_set(group) ? group : path, NULL, json_text(described, "name"));
    draft_set_file(draft, path);
    /* `line` is in a helper's file when `root_line` is there too. */
    gint64 line = json_integer(described, "root_line", json_integer(described, "line", 0));
    draft->test.line = (guint32)CLAMP(line, 0, G_MAXINT32);
    excerpt_add_line(&draft->message, json_text(json_member(described, "metadata"), "skipReason"));
    if (g_tree_lookup(dart->running, id_of(described, "id")) != NULL)
        report_set_defect(dart->report, "the report begins two tests under one id");
    g_tree_insert(dart->running, id_of(described, "id"), test);
}

static void add_error_text(Draft *draft, const Json *event)
{
    excerpt_add_line(&draft->message, json_text(event, "error"));
    excerpt_add_line(&draft->detail, json_text(event, "stackTrace"));
}

/* An error can arrive after its test is done, and still fails it. */
static void read_late_error(Dart *dart, const Json *event)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(dart->finished, id_of(event, "testID")));
    g_auto(Draft) draft = {0};
    draft_init(&draft, dart->report);
    add_error_text(&draft, event);
    dart->failures++;
    if (number == 0) {
        draft_commit_error(&draft, "an error was thrown outside any test");
        return;
    }
    TestCase *test = report_case(dart->report, number - 1);
    if (test->status == CASE_FAILED)
        return;
    test->status = CASE_FAILED;
    test->flaky = FALSE;
    draft_explain(&draft, test);
}

static void end_test(Dart *dart, RunningTest *test, const Json *event)
{
    Draft *draft = &test->draft;
    gboolean failed = !json_text_is(event, "result", "success");
    if (failed)
        draft->test.status = CASE_FAILED;
    else if (json_is_true(event, "skipped"))
        draft->test.status = CASE_SKIPPED;
    draft->test.seconds = (float)((json_number(event, "time", 0) - test->started_ms) / 1000);
    dart->failures += (guint)failed;
    if (failed || !json_is_true(event, "hidden")) {
        draft_commit(draft);
        g_hash_table_insert(dart->finished, id_of(event, "testID"),
                            GUINT_TO_POINTER(dart->report->cases->len));
    }
    g_tree_remove(dart->running, id_of(event, "testID"));
}

static void read_test_event(Dart *dart, const char *type, const Json *event)
{
    RunningTest *test = g_tree_lookup(dart->running, id_of(event, "testID"));
    if (text_is(type, "error") && test == NULL) {
        read_late_error(dart, event);
    } else if (text_is(type, "error")) {
        /* If it succeeds all the same, it was retried. */
        test->draft.test.flaky = TRUE;
        add_error_text(&test->draft, event);
    } else if (text_is(type, "print") && test != NULL) {
        excerpt_add_line(&test->draft.output, json_text(event, "message"));
    } else if (text_is(type, "testDone") && test != NULL) {
        end_test(dart, test, event);
    } else if (text_is(type, "testDone")) {
        report_set_defect(dart->report, "the report ends a test that it never began");
    }
}

static gboolean add_unfinished(gpointer id G_GNUC_UNUSED, gpointer test, gpointer report)
{
    report_add_unfinished(report, ((RunningTest *)test)->draft.name->str);
    return FALSE;
}

static void end_run(Dart *dart, gboolean whole)
{
    if (!whole || g_tree_nnodes(dart->running) > 0)
        format_set_cut_short(dart->report, 0, dart->report->cases->len);
    g_tree_foreach(dart->running, add_unfinished, dart->report);
    g_tree_remove_all(dart->running);
    dart->in_run = FALSE;
    dart->has_ended_once = TRUE;
}

static void read_done(Dart *dart, const Json *event)
{
    /* `success` is null when the run was interrupted. */
    gboolean has_outcome = json_member(event, "success") != NULL;
    if (has_outcome && !json_is_true(event, "success") && dart->failures == 0)
        report_add_error(dart->report, "the run failed, though none of its tests did");
    end_run(dart, has_outcome);
}

static void remember(GHashTable *table, const Json *described, const char *key)
{
    g_hash_table_insert(table, id_of(described, "id"), g_strdup(json_text(described, key)));
}

static void read_event(Dart *dart, const Json *event)
{
    const char *type = json_text(event, "type");
    if (text_is(type, "start") && json_member(event, "protocolVersion") != NULL) {
        if (dart->in_run)
            end_run(dart, FALSE);
        g_hash_table_remove_all(dart->finished);
        dart->in_run = TRUE;
        dart->failures = 0;
    } else if (text_is(type, "suite")) {
        remember(dart->suite_paths, json_member(event, "suite"), "path");
    } else if (text_is(type, "group")) {
        remember(dart->group_names, json_member(event, "group"), "name");
    } else if (text_is(type, "testStart")) {
        dart->in_run = TRUE;
        begin_test(dart, event);
    } else if (text_is(type, "done")) {
        read_done(dart, event);
    } else if (json_member(event, "testID") != NULL) {
        read_test_event(dart, type, event);
    }
}

static gboolean is_event(const char *text)
{
    return json_line_has(text, "\"protocolVersion\":") || json_line_has(text, "\"testID\":") ||
           json_line_has(text, "\"suiteID\":") || json_line_has(text, "\"allSuites\"") ||
           (json_line_has(text, "\"suite\":") && json_line_has(text, "\"platform\":") &&
            !json_line_has(text, "\"results\":"));
}

static gint compare_ids(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

static gboolean read_dart(TextSource *source, Report *report, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) suite_paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) group_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    g_autoptr(GTree) running = g_tree_new_full(compare_ids, NULL, NULL, free_test);
    Dart dart = {.report = report,
                 .suite_paths = suite_paths,
                 .group_names = group_names,
                 .running = running,
                 .finished = finished};
    for (TextLine line; text_next_line(source, &line);) {
        g_autoptr(Json) event = json_line_read(source, &line, is_event, report);
        if (event != NULL)
            read_event(&dart, event);
    }
    if (dart.in_run || !dart.has_ended_once)
        end_run(&dart, FALSE);
    return TRUE;
}

const Format format_dart = {
    .name = "dart",
    .starts = is_event,
    .by_lines = TRUE,
    .read = read_dart,
};
