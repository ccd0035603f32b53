/* The output of Rust's test harness: its JSON events, or the plain text that stable `cargo test`
 * prints. One stream holds a run for each test program. */
#include "results/colour.h"
#include "results/draft.h"
#include "results/json_lines.h"

typedef struct {
    Report *report;
    Draft draft;

    gboolean in_run, has_run;
    guint32 announced;
    guint first_case;
    GHashTable *running; /* The set of names that JSON events have started. */

    /* In plain text. */
    gboolean draft_has_outcome;
    gboolean in_summary; /* Captured output is printed there, and can look like anything. */
    GHashTable *failed;  /* Name to its case's position in the report, from 1. */
    guint explained;     /* The same for the case whose output is being read, or 0. */
} Libtest;

static void begin_case(Draft *draft, const char *name)
{
    /* A documentation test is named "src/lib.rs - item (line 7)". */
    const char *file_end = strstr(name, ".rs - ");
    const char *module_end = file_end != NULL ? file_end + strlen(".rs") : g_strrstr(name, "::");
    g_autofree char *fixture =
        module_end != NULL ? g_strndup(name, (gsize)(module_end - name)) : NULL;
    draft_begin(draft, fixture, NULL, name);
    const char *line = file_end != NULL ? g_strrstr(file_end, "(line ") : NULL;
    if (line != NULL) {
        draft_set_file(draft, fixture);
        draft->test.line = count_from_text(line + strlen("(line "));
    }
}

static guint count_in_run(const Libtest *libtest, CaseStatus status)
{
    guint count = 0;
    for (guint i = libtest->first_case; i < libtest->report->cases->len; i++)
        count += report_case(libtest->report, i)->status == status;
    return count;
}

/* In plain text, uncaptured output comes between a test's name and its outcome. */
static void settle_text_case(Libtest *libtest)
{
    Draft *draft = &libtest->draft;
    if (!draft->open)
        return;
    if (!libtest->draft_has_outcome) {
        report_add_unfinished(libtest->report, draft->name->str);
        draft->open = FALSE;
        return;
    }
    const TestCase *test = draft_commit(draft);
    if (test->status == CASE_FAILED)
        g_hash_table_insert(libtest->failed, (gpointer)test->name,
                            GUINT_TO_POINTER(libtest->report->cases->len));
}

static void settle_explanation(Libtest *libtest)
{
    if (libtest->explained > 0)
        draft_explain(&libtest->draft, report_case(libtest->report, libtest->explained - 1));
    libtest->explained = 0;
}

typedef enum {
    RUN_PASSED,
    RUN_FAILED,
    RUN_BROKE_OFF,
} RunEnding;

static void end_run(Libtest *libtest, RunEnding ending)
{
    Report *report = libtest->report;
    settle_text_case(libtest);
    settle_explanation(libtest);
    guint seen = report->cases->len - libtest->first_case;
    if (ending == RUN_BROKE_OFF || !libtest->in_run || seen < libtest->announced)
        format_set_cut_short(report, libtest->announced, seen);
    if (ending == RUN_FAILED && count_in_run(libtest, CASE_FAILED) == 0)
        report_add_error(report, "a test program failed, though none of its tests did");
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(libtest->running), (GCompareFunc)strcmp);
    for (const GList *name = names; name != NULL && report->defect != NULL; name = name->next)
        report_add_unfinished(report, name->data);
    g_hash_table_remove_all(libtest->running);
    g_hash_table_remove_all(libtest->failed);
    libtest->in_run = libtest->in_summary = FALSE;
    libtest->announced = 0;
    libtest->first_case = report->cases->len;
}

static void begin_run(Libtest *libtest, gint64 announced)
{
    if (libtest->in_run || libtest->report->cases->len > libtest->first_case)
        end_run(libtest, RUN_BROKE_OFF);
    libtest->in_run = libtest->has_run = TRUE;
    libtest->announced = (guint32)CLAMP(announced, 0, G_MAXINT32);
}

static void read_test_event(Libtest *libtest, const char *name, const Json *event)
{
    Draft *draft = &libtest->draft;
    const char *what = json_text_is(event, "type", "bench") ? "ok" : json_text(event, "event");
    if (text_is(what, "started"))
        g_hash_table_add(libtest->running, g_strdup(name));
    gboolean allowed = text_is(what, "allowed_failure");
    gboolean skipped = allowed || text_is(what, "ignored");
    /* "timeout" only warns that the test is slow. */
    if (!skipped && !text_is(what, "ok") && !text_is(what, "failed"))
        return;
    g_hash_table_remove(libtest->running, name);
    settle_text_case(libtest);
    begin_case(draft, name);
    if (!text_is(what, "ok")) {
        draft->test.status = skipped ? CASE_SKIPPED : CASE_FAILED;
        excerpt_add_line(&draft->message, json_text(event, "message"));
        excerpt_add_line(&draft->message, json_text(event, "reason"));
        excerpt_add_line(&draft->detail, json_text(event, "stdout"));
    }
    draft->test.expected_failure = allowed;
    const char *time = json_text(event, "exec_time");
    draft->test.seconds =
        time != NULL ? seconds_from_text(time) : (float)json_number(event, "exec_time", 0);
    draft_commit(draft);
}

static void read_event(Libtest *libtest, const Json *event)
{
    const char *type = json_text(event, "type");
    const char *name = json_text(event, "name");
    if (name != NULL && (text_is(type, "test") || text_is(type, "bench")))
        read_test_event(libtest, name, event);
    else if (text_is(type, "suite") && json_text_is(event, "event", "started"))
        begin_run(libtest, json_integer(event, "test_count",
                                        count_from_text(json_text(event, "test_count"))));
    else if (text_is(type, "suite") && json_text_is(event, "event", "ok"))
        end_run(libtest, RUN_PASSED);
    else if (text_is(type, "suite") && json_text_is(event, "event", "failed"))
        end_run(libtest, RUN_FAILED);
}

static gboolean is_event(const char *text)
{
    return json_line_has(text, "\"type\":") && json_line_has(text, "\"event\":") &&
           (json_line_has(text, "\"suite\"") || json_line_has(text, "\"test\""));
}

/* Old versions on Windows left the backslashes in a documentation test's path unescaped. NULL if
 * the line has none. */
static GString *with_path_escaped(const char *text)
{
    const char *end = strstr(text, ".rs - ");
    const char *start = end != NULL ? g_strrstr_len(text, end - text, "\"name\": \"") : NULL;
    if (start == NULL)
        return NULL;
    start += strlen("\"name\": \"");
    g_autoptr(GString) path = g_string_new_len(start, end - start);
    if (strchr(path->str, '"') != NULL || strstr(path->str, "\\\\") != NULL ||
        g_string_replace(path, "\\", "\\\\", 0) == 0)
        return NULL;
    return g_string_append(g_string_append(g_string_new_len(text, start - text), path->str), end);
}

static void read_json_line(Libtest *libtest, const TextSource *source, TextLine line)
{
    g_autoptr(GString) repaired = with_path_escaped(line.text);
    if (repaired != NULL) {
        line.text = repaired->str;
        line.length = repaired->len;
    }
    g_autoptr(Json) event = json_line_read(source, &line, is_event, libtest->report);
    if (event != NULL)
        read_event(libtest, event);
}

/* Takes the outcome from the end of a line of plain text, if it has one. */
static void read_outcome(Libtest *libtest, char *text, gboolean follows_name)
{
    Draft *draft = &libtest->draft;
    char *time = g_str_has_suffix(text, "s>") ? g_strrstr(text, " <") : NULL;
    if (time != NULL) {
        draft->test.seconds = seconds_from_text(time + strlen(" <"));
        *time = '\0';
    }
    const char *ignored = follows_name ? text_after(text, "ignored") : NULL;
    if (ignored != NULL && (*ignored == '\0' || *ignored == ',')) {
        draft->test.status = CASE_SKIPPED;
        excerpt_add_line(&draft->message, ignored + strspn(ignored, ", "));
    } else if (g_str_has_suffix(text, "FAILED") || text_after(text, "FAILED (") != NULL) {
        draft->test.status = CASE_FAILED;
    } else if (g_str_has_suffix(text, "ok") || text_after(text, "bench:") != NULL) {
        draft->test.status = CASE_PASSED;
    } else {
        excerpt_add_line(&draft->output, text);
        return;
    }
    libtest->draft_has_outcome = TRUE;
}

/* "test NAME ... OUTCOME", perhaps after output that had no line end. */
static gboolean read_text_case(Libtest *libtest, char *text)
{
    static const char *const modes[] = {" - should panic", " - compile fail", " - compile"};
    char *name = strstr(text, "test ");
    char *dots = name != NULL ? strstr(name + strlen("test "), " ...") : NULL;
    if (dots == NULL || (dots[strlen(" ...")] != ' ' && dots[strlen(" ...")] != '\0'))
        return FALSE;
    if (name != text && g_ascii_isalpha(name[-1]) && strchr(name + strlen("test "), ' ') != dots)
        return FALSE;
    char *outcome = dots + strlen(" ...");
    outcome += strspn(outcome, " ");
    *dots = '\0';
    name = g_strchomp(name + strlen("test "));
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (g_str_has_suffix(name, modes[i]))
            name[strlen(name) - strlen(modes[i])] = '\0';
    }
    settle_text_case(libtest);
    begin_case(&libtest->draft, name);
    libtest->draft_has_outcome = FALSE;
    read_outcome(libtest, outcome, TRUE);
    return TRUE;
}

static guint32 tally(const char *result, const char *label)
{
    const char *start = strstr(result, label);
    while (start != NULL && start > result && g_ascii_isdigit(start[-1]))
        start--;
    return count_from_text(start);
}

/* A test may print the result of a run of its own: this one's accounts for all it announced. */
static gboolean read_text_result(Libtest *libtest, const char *text)
{
    const char *result = text_after(text, "test result: ");
    if (result == NULL || strstr(result, " ignored") == NULL)
        return FALSE;
    gint64 failed = tally(result, " failed");
    gint64 total =
        failed + tally(result, " passed") + tally(result, " ignored") + tally(result, " measured");
    if (libtest->in_summary &&
        (total != libtest->announced || failed < g_hash_table_size(libtest->failed)))
        return FALSE;
    settle_text_case(libtest);
    if (total > 0 && libtest->report->cases->len == libtest->first_case)
        report_set_defect(libtest->report, "the output names none of its tests, as under --quiet");
    end_run(libtest, text_after(result, "ok") != NULL ? RUN_PASSED : RUN_FAILED);
    return TRUE;
}

static void read_summary_line(Libtest *libtest, char *text)
{
    const char *name = text_after(text, "---- ");
    if (name != NULL && g_str_has_suffix(name, " stdout ----")) {
        text[strlen(text) - strlen(" stdout ----")] = '\0';
        settle_explanation(libtest);
        libtest->explained = GPOINTER_TO_UINT(g_hash_table_lookup(libtest->failed, name));
    } else if (text_is(text, "failures:") || text_is(text, "successes:")) {
        settle_explanation(libtest);
    } else if (libtest->explained > 0) {
        excerpt_add_line(&libtest->draft.detail, text);
    }
}

static gboolean read_text_start(Libtest *libtest, const char *text)
{
    const char *count = text_after(text, "running ");
    const char *noun = count != NULL ? count + strspn(count, "0123456789") : NULL;
    if (noun == count || !(text_is(noun, " test") || text_is(noun, " tests") ||
                           text_after(noun, " tests (") != NULL))
        return FALSE;
    begin_run(libtest, count_from_text(count));
    return TRUE;
}

static void read_text_line(Libtest *libtest, char *text)
{
    if (libtest->in_run && read_text_result(libtest, text))
        return;
    if (libtest->in_summary) {
        read_summary_line(libtest, text);
    } else if (read_text_start(libtest, text) || !libtest->in_run) {
        return;
    } else if (text_is(text, "failures:") || text_is(text, "successes:")) {
        settle_text_case(libtest);
        libtest->in_summary = TRUE;
    } else if (!read_text_case(libtest, text) && libtest->draft.open &&
               (!libtest->draft_has_outcome || text_is(text, "FAILED"))) {
        read_outcome(libtest, text, FALSE);
    }
}

static gboolean read_libtest(TextSource *source, Report *report, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    Libtest libtest = {.report = report, .running = running, .failed = failed};
    draft_init(&libtest.draft, report);
    /* Whichever begins first is the report; the other is then a test's output. */
    gboolean is_json = FALSE;
    for (TextLine line; text_next_line(source, &line);) {
        is_json |= !libtest.has_run && is_event(line.text + strspn(line.text, " \t"));
        if (!is_json) {
            colour_strip(&line);
            read_text_line(&libtest, line.text);
            continue;
        }
        char *after_output = line.text[0] != '{' ? strstr(line.text, "{ \"type\": ") : NULL;
        if (after_output != NULL) {
            line.length -= (gsize)(after_output - line.text);
            line.text = after_output;
        }
        read_json_line(&libtest, source, line);
    }
    if (libtest.in_run || !libtest.has_run || report->cases->len > libtest.first_case)
        end_run(&libtest, RUN_BROKE_OFF);
    draft_clear(&libtest.draft);
    return TRUE;
}

const Format format_libtest = {
    .name = "libtest",
    .starts = is_event,
    .by_lines = TRUE,
    .read = read_libtest,
};
