/* The Common Test Report Format. Only the way down to `results.tests` is walked here; json-c reads
 * each test, and every other value, so that one test at a time is in memory. */
#include "base/diag.h"
#include "base/json.h"
#include "results/draft.h"
#include "results/format.h"

#define BLANKS " \t\r\n"

typedef struct {
    TextSource *source;
    Draft draft;
    gint64 announced;
    gboolean has_tests;
    JsonOutcome outcome;
    GError *problem;
} Ctrf;

static void add_lines(Excerpt *into, const Json *test, const char *key)
{
    const Json *lines = json_member(test, key);
    excerpt_add_line(into, json_text(lines, NULL));
    for (gsize i = 0; i < json_length(lines); i++)
        excerpt_add_line(into, json_text(json_item(lines, i), NULL));
}

static CaseStatus status_of(const char *status)
{
    if (text_is(status, "passed"))
        return CASE_PASSED;
    if (text_is(status, "failed"))
        return CASE_FAILED;
    return text_is(status, "skipped") || text_is(status, "pending") ? CASE_SKIPPED
                                                                    : CASE_INCONCLUSIVE;
}

static char *suite_of(const Json *test)
{
    if (json_length(json_member(test, "suite")) == 0)
        return g_strdup(json_text(test, "suite"));
    g_auto(GStrv) path = json_texts(test, "suite");
    return g_strjoinv(" > ", path);
}

static void add_traits(Draft *draft, const Json *test)
{
    const Json *tags = json_member(test, "tags");
    for (gsize i = 0; i < json_length(tags); i++)
        draft_add_trait(draft, "Category", json_text(json_item(tags, i), NULL));
    Json *labels = json_member(test, "labels");
    if (!json_object_is_type(labels, json_type_object))
        return;
    json_object_object_foreach(labels, name, value)
    {
        draft_add_trait(draft, name, json_object_get_string(value));
    }
}

static void add_test(Draft *draft, const Json *test)
{
    g_autofree char *suite = suite_of(test);
    const char *name = json_text(test, "name");
    gboolean is_full = name != NULL && name_without_fixture(name, suite) != name;
    draft_begin(draft, suite, is_full ? NULL : " > ", name);
    draft_set_file(draft, json_text(test, "filePath"));
    gint64 line = json_integer(test, "line", 0);
    draft->test.line = (guint32)CLAMP(line, 0, G_MAXINT32);
    draft->test.status = (guint8)status_of(json_text(test, "status"));
    draft->test.seconds = (float)(json_number(test, "duration", 0) / 1000);
    draft->test.flaky = json_is_true(test, "flaky");
    add_traits(draft, test);
    add_lines(&draft->message, test, "message");
    add_lines(&draft->detail, test, "trace");
    add_lines(&draft->output, test, "stdout");
    add_lines(&draft->output, test, "stderr");
    draft_commit(draft);
}

/* The next character that is not blank, left unread; NUL at the end of the input. */
static char peek_mark(Ctrf *ctrf)
{
    for (;;) {
        gsize length = 0;
        const char *text = text_peek(ctrf->source, 1, &length);
        gsize blanks = strspn(text, BLANKS);
        if (blanks == 0)
            return text[0];
        text_skip(ctrf->source, blanks);
    }
}

static gboolean take_mark(Ctrf *ctrf, char mark)
{
    if (ctrf->outcome != JSON_WHOLE || peek_mark(ctrf) != mark)
        return FALSE;
    text_skip(ctrf->source, 1);
    return TRUE;
}

static gboolean expect_mark(Ctrf *ctrf, char mark)
{
    if (take_mark(ctrf, mark))
        return TRUE;
    if (ctrf->outcome != JSON_WHOLE)
        return FALSE;
    ctrf->outcome = peek_mark(ctrf) == '\0' ? JSON_CUT_SHORT : JSON_MALFORMED;
    diag_set(&ctrf->problem, "the JSON is malformed: '%c' expected", mark);
    return diag_at(&ctrf->problem, "%s:%" G_GINT64_FORMAT, text_origin(ctrf->source),
                   text_line_number(ctrf->source));
}

static Json *take_value(Ctrf *ctrf)
{
    Json *value = NULL;
    if (ctrf->outcome == JSON_WHOLE)
        ctrf->outcome = json_read_value(ctrf->source, &value, &ctrf->problem);
    return value;
}

/* Calls `read_item` for each item up to `closer`. The opening mark has been taken. */
static void read_items(Ctrf *ctrf, char closer, void (*read_item)(Ctrf *ctrf))
{
    do {
        if (take_mark(ctrf, closer))
            return;
        read_item(ctrf);
    } while (take_mark(ctrf, ','));
    expect_mark(ctrf, closer);
}

static Json *take_key(Ctrf *ctrf)
{
    Json *key = take_value(ctrf);
    expect_mark(ctrf, ':');
    return key;
}

static void read_test(Ctrf *ctrf)
{
    g_autoptr(Json) test = take_value(ctrf);
    if (ctrf->outcome == JSON_WHOLE)
        add_test(&ctrf->draft, test);
}

static void read_results_member(Ctrf *ctrf)
{
    g_autoptr(Json) key = take_key(ctrf);
    if (json_text_is(key, NULL, "tests") && take_mark(ctrf, '[')) {
        ctrf->has_tests = TRUE;
        read_items(ctrf, ']', read_test);
        return;
    }
    g_autoptr(Json) value = take_value(ctrf);
    if (json_text_is(key, NULL, "summary"))
        ctrf->announced = json_integer(value, "tests", 0);
}

static void read_top_member(Ctrf *ctrf)
{
    g_autoptr(Json) key = take_key(ctrf);
    if (json_text_is(key, NULL, "results") && take_mark(ctrf, '{'))
        read_items(ctrf, '}', read_results_member);
    else
        json_free(take_value(ctrf));
}

static gboolean read_ctrf(TextSource *source, Report *report, GError **error)
{
    guint cases_before = report->cases->len;
    Ctrf ctrf = {.source = source};
    draft_init(&ctrf.draft, report);
    if (expect_mark(&ctrf, '{'))
        read_items(&ctrf, '}', read_top_member);
    draft_clear(&ctrf.draft);

    g_autoptr(GError) problem = ctrf.problem;
    if (ctrf.outcome == JSON_CUT_SHORT)
        format_set_cut_short(report, ctrf.announced, report->cases->len - cases_before);
    else if (ctrf.outcome == JSON_MALFORMED)
        format_set_malformed(report, problem);
    else if (ctrf.outcome == JSON_REFUSED)
        g_propagate_error(error, g_steal_pointer(&problem));
    else if (!ctrf.has_tests)
        report_set_defect(report, "the report has no list of tests");
    return ctrf.outcome != JSON_REFUSED;
}

/* The quote that closes the string at `text`; NULL if its line ends first. */
static const char *string_end(const char *text)
{
    for (text++; *text != '"'; text += text[0] == '\\' && text[1] != '\0' ? 2 : 1) {
        if (*text == '\0' || *text == '\n')
            return NULL;
    }
    return text;
}

/* Whether the object at `text` names the format, or has `results` with this format's members. It
 * looks no further than its end, so a line of a JSON log cannot pass for the report after it. */
static gboolean starts_ctrf(const char *text)
{
    gint64 depth = text[0] == '{' ? 1 : 0;
    gboolean in_results = FALSE;
    for (const char *at = text + 1; depth > 0 && *at != '\0'; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"')
            continue;
        if (depth == 1)
            in_results = text_after(at, "\"results\"") != NULL;
        if ((depth == 1 && text_after(at, "\"CTRF\"") != NULL) ||
            (depth == 2 && in_results &&
             (text_after(at, "\"tool\"") != NULL || text_after(at, "\"tests\"") != NULL)))
            return TRUE;
        at = string_end(at);
        if (at == NULL)
            return FALSE;
    }
    return FALSE;
}

const Format format_ctrf = {
    .name = "ctrf",
    .starts = starts_ctrf,
    .read = read_ctrf,
};
