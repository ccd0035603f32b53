/* The Test Anything Protocol, up to version 14. A point stays a draft until the next one, since
 * its diagnostics follow it, and only then is it known to be a case or the parent of some. */
#include "base/diag.h"
#include "results/colour.h"
#include "results/draft.h"
#include "results/format.h"
#include "results/tap_line.h"

enum {
    SUBTEST_INDENT = 4,
    DEPTH_LIMIT = 100,
};

/* The points at one indentation. */
typedef struct {
    gboolean has_plan, plan_came_last;
    guint32 planned, points;
    guint64 misnumbering; /* 0 if the points' numbers are those from 1 on, in any order. */
    guint first_case, failures_before;
    char *running; /* From "# Subtest:", until its point arrives. */
    Draft *opener; /* The parent, if it came first, with a brace. */
} Level;

typedef struct {
    Report *report;
    Level levels[DEPTH_LIMIT + 1];
    guint depth; /* The innermost open level. */
    guint failures;

    Draft draft;
    gboolean is_group;    /* The draft is no test, even if it has no subtests. */
    gboolean opens_block; /* The draft ended in a brace. */
    Level subtests;       /* Those that came before the draft, if `has_subtests`. */
    gboolean has_subtests;

    gsize yaml_indent;    /* 0 outside a YAML block. */
    gsize message_indent; /* Of the key whose lines are the message; 0 outside it. */
} Tap;

static void check_plan(Tap *tap, const Level *level, const char *subtest)
{
    g_autofree char *subject =
        subtest != NULL ? g_strdup_printf("the subtest '%s'", subtest) : g_strdup("the report");
    const char *plural = level->points == 1 ? "" : "s";
    if (!level->has_plan)
        report_set_defect(tap->report, "%s ends after %u test%s with no plan line, such as 1..%u",
                          subject, level->points, plural, level->points);
    else if (level->points != level->planned)
        report_set_defect(tap->report, "%s announces %u test%s but %s %u", subject, level->planned,
                          level->planned == 1 ? "" : "s",
                          level->points < level->planned ? "ends after" : "holds", level->points);
    else if (level->misnumbering != 0)
        report_set_defect(tap->report, "%s repeats some test numbers and leaves out others",
                          subject);
}

static void adopt(Report *report, TestCase *test, const Draft *parent)
{
    g_autofree char *name = g_strconcat(parent->name->str, " > ", test->name, NULL);
    g_autofree char *fixture =
        g_strconcat(parent->name->str, test->fixture != NULL ? " > " : NULL, test->fixture, NULL);
    test->name = report_text(report, name);
    test->fixture = report_shared_text(report, fixture);
    if (parent->test.status == CASE_SKIPPED && test->status == CASE_FAILED &&
        parent->test.expected_failure) {
        test->status = CASE_SKIPPED;
        test->expected_failure = TRUE;
    }
}

static void commit_leaf(Tap *tap, Draft *draft)
{
    tap->failures += draft->test.status == CASE_FAILED;
    draft_commit(draft);
}

static void commit_parent(Tap *tap, Draft *parent, const Level *subtests)
{
    Report *report = tap->report;
    if (parent->test.status != CASE_SKIPPED)
        check_plan(tap, subtests, parent->name->str);
    if (subtests->points == 0 && subtests->first_case == report->cases->len) {
        /* It is the leaf, and it checked nothing. */
        if (parent->test.status == CASE_PASSED)
            parent->test.status = CASE_SKIPPED;
        commit_leaf(tap, parent);
        return;
    }
    for (guint i = subtests->first_case; i < report->cases->len; i++)
        adopt(report, report_case(report, i), parent);
    if (parent->test.expected_failure) {
        tap->failures = subtests->failures_before;
    } else if (parent->test.status == CASE_FAILED && tap->failures == subtests->failures_before) {
        draft_commit_error(parent, "'%s' failed, though none of its subtests did",
                           parent->name->str);
        tap->failures++;
    }
    parent->open = FALSE;
}

static void commit_point(Tap *tap)
{
    Draft *draft = &tap->draft;
    if (!draft->open)
        return;
    if (tap->has_subtests)
        commit_parent(tap, draft, &tap->subtests);
    else if (!tap->is_group || draft->test.status != CASE_PASSED)
        commit_leaf(tap, draft);
    draft->open = tap->has_subtests = tap->is_group = tap->opens_block = FALSE;
}

static void open_level(Tap *tap)
{
    Draft *opener = NULL;
    if (tap->draft.open && tap->opens_block && !tap->has_subtests) {
        opener = g_memdup2(&tap->draft, sizeof *opener);
        draft_init(&tap->draft, tap->report);
        tap->opens_block = tap->is_group = FALSE;
    }
    commit_point(tap);
    tap->levels[++tap->depth] = (Level){
        .first_case = tap->report->cases->len, .failures_before = tap->failures, .opener = opener};
}

/* Returns whether the level's parent is still to come; it is then in `tap->subtests`. */
static gboolean close_level(Tap *tap)
{
    commit_point(tap);
    Level *level = &tap->levels[tap->depth--];
    g_clear_pointer(&level->running, g_free);
    tap->subtests = *level;
    if (level->opener == NULL)
        return TRUE;
    commit_parent(tap, level->opener, level);
    draft_clear(level->opener);
    g_clear_pointer(&level->opener, g_free);
    return FALSE;
}

/* Moves to `depth`. Returns whether subtests ended just below it that wait for their parent. */
static gboolean move_to(Tap *tap, guint depth)
{
    gboolean waiting = FALSE;
    while (tap->depth > depth) {
        if (waiting)
            report_set_defect(tap->report, "a subtest ends with no result of its own");
        waiting = close_level(tap);
    }
    while (tap->depth < depth)
        open_level(tap);
    commit_point(tap);
    return waiting;
}

static void leave_subtests(Tap *tap, guint depth)
{
    if (move_to(tap, depth))
        report_set_defect(tap->report, "a subtest ends with no result of its own");
}

/* A script that runs several programs prints one whole stream after another. */
static void begin_next_stream(Tap *tap)
{
    check_plan(tap, &tap->levels[0], NULL);
    g_free(tap->levels[0].running);
    tap->levels[0] = (Level){0};
}

static guint64 scatter(guint64 number)
{
    number *= G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return number ^ (number >> 29);
}

static void read_point(Tap *tap, guint depth, char *text)
{
    TapPoint point = tap_read_point(text);
    tap->has_subtests = move_to(tap, depth);
    Level *level = &tap->levels[depth];
    if (depth == 0 && level->has_plan && level->points >= level->planned && point.number == 1)
        begin_next_stream(tap);
    if (level->plan_came_last)
        report_set_defect(tap->report, "the report goes on after its closing plan line");
    level->points++;
    if (point.number != 0)
        level->misnumbering += scatter(point.number) - scatter(level->points);
    g_clear_pointer(&level->running, g_free);

    char numbered[32];
    if (point.description[0] == '\0') {
        g_snprintf(numbered, sizeof numbered, "test %u", level->points);
        point.description = numbered;
    }
    Draft *draft = &tap->draft;
    draft_begin(draft, NULL, NULL, point.description);
    draft->test.status = point.ok ? CASE_PASSED : CASE_FAILED;
    if (point.skip || point.todo)
        draft->test.status = CASE_SKIPPED;
    draft->test.expected_failure = point.todo;
    draft->test.seconds = point.seconds;
    excerpt_add_line(&draft->message, point.reason);
    tap->opens_block = point.opens_block;
}

static void read_plan(Tap *tap, guint depth, guint32 count)
{
    leave_subtests(tap, depth);
    Level *level = &tap->levels[depth];
    if (level->has_plan && depth == 0)
        begin_next_stream(tap);
    else if (level->has_plan)
        report_set_defect(tap->report, "a subtest has two plan lines");
    level->has_plan = TRUE;
    level->plan_came_last = level->points > 0;
    level->planned = count;
}

static void read_comment(Tap *tap, gsize indent, const char *text)
{
    const char *subtest = text_after(text, "# Subtest: ");
    guint depth = (guint)MIN(indent / SUBTEST_INDENT, tap->depth);
    if (subtest != NULL) {
        if (!tap->opens_block)
            commit_point(tap);
        g_free(tap->levels[depth].running);
        tap->levels[depth].running = g_strdup(subtest);
    } else if (tap->draft.open && tap->draft.test.status == CASE_FAILED) {
        excerpt_add_line(&tap->draft.detail, text + (text[1] == ' ' ? 2 : 1));
    }
}

static const char *yaml_value(char *text, const char *key)
{
    if (text_after(text, key) == NULL)
        return NULL;
    char *value = g_strchomp(text + strlen(key));
    value += strspn(value, " ");
    gsize length = strlen(value);
    if (length < 2 || (value[0] != '\'' && value[0] != '"') || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

/* Real blocks are often not valid YAML, so only a few plain keys are picked out of the text. */
static void read_yaml(Tap *tap, const TextLine *line, gsize indent)
{
    Draft *draft = &tap->draft;
    char *text = line->text + indent;
    if (draft->test.status != CASE_PASSED)
        excerpt_add_line(&draft->detail, line->text + MIN(indent, tap->yaml_indent));
    if (tap->message_indent > 0 && (indent > tap->message_indent || *text == '\0')) {
        excerpt_add_line(&draft->message, line->text + MIN(indent, tap->message_indent + 2));
        return;
    }
    tap->message_indent = 0;
    const char *message = yaml_value(text, text[0] == 'e' ? "error:" : "message:");
    if (text_is_set(message) && excerpt_is_empty(&draft->message)) {
        if (message[0] == '|' || message[0] == '>')
            tap->message_indent = indent;
        else
            excerpt_add_line(&draft->message, message);
    } else if (text_after(text, "duration_ms:") != NULL) {
        draft->test.seconds = seconds_from_text(yaml_value(text, "duration_ms:")) / 1000;
    } else if (indent == tap->yaml_indent && text_is(yaml_value(text, "type:"), "suite")) {
        tap->is_group = TRUE;
    } else if (text_after(text, "file:") != NULL && draft->test.file == NULL) {
        draft_set_file(draft, yaml_value(text, "file:"));
    } else if (text_after(text, "line:") != NULL && draft->test.line == 0) {
        draft->test.line = count_from_text(yaml_value(text, "line:"));
    }
}

static gboolean is_mark(const char *text, const char *mark)
{
    const char *rest = text_after(text, mark);
    return rest != NULL && rest[strspn(rest, " \t")] == '\0';
}

/* Returns whether the line belongs to a YAML block. */
static gboolean read_if_yaml(Tap *tap, const TextLine *line, gsize indent)
{
    const char *text = line->text + indent;
    if (tap->yaml_indent == 0) {
        if (!tap->draft.open || indent <= (gsize)tap->depth * SUBTEST_INDENT ||
            !is_mark(text, "---"))
            return FALSE;
        tap->yaml_indent = indent;
        tap->message_indent = 0;
        return TRUE;
    }
    /* A block that is never closed must not hide the points after it. */
    gboolean left = *text != '\0' && indent <= (gsize)tap->depth * SUBTEST_INDENT;
    if (left || (indent <= tap->yaml_indent && is_mark(text, "..."))) {
        tap->yaml_indent = 0;
        return !left;
    }
    read_yaml(tap, line, indent);
    return TRUE;
}

typedef enum {
    TAP_GOES_ON,
    TAP_BAILED_OUT,
    TAP_TOO_DEEP,
} TapProgress;

static TapProgress read_line(Tap *tap, TextLine *line)
{
    colour_strip(line);
    gsize indent = strspn(line->text, " ");
    char *text = line->text + indent;
    if (read_if_yaml(tap, line, indent))
        return TAP_GOES_ON;
    const char *reason = tap_bail_out_reason(text);
    if (reason != NULL) {
        report_add_error(tap->report, "the tests bailed out%s%s", *reason != '\0' ? ": " : "",
                         reason);
        return TAP_BAILED_OUT;
    }
    if (text[0] == '#')
        read_comment(tap, indent, text);
    if (indent % SUBTEST_INDENT != 0)
        return TAP_GOES_ON;

    guint depth = (guint)(indent / SUBTEST_INDENT);
    guint32 count = 0;
    gboolean is_point = tap_is_point(text);
    if (is_point || tap_read_plan(text, &count)) {
        if (depth > DEPTH_LIMIT)
            return TAP_TOO_DEEP;
        if (is_point)
            read_point(tap, depth, text);
        else
            read_plan(tap, depth, count);
    } else if (is_mark(text, "{") && depth == tap->depth) {
        tap->opens_block = tap->draft.open;
    } else if (is_mark(text, "}") && depth < tap->depth && tap->levels[depth + 1].opener != NULL) {
        leave_subtests(tap, depth);
    } else if (depth == 0 && tap_is_version(text) && tap->levels[0].points > 0) {
        leave_subtests(tap, 0);
        begin_next_stream(tap);
    }
    return TAP_GOES_ON;
}

static void finish(Tap *tap, gboolean bailed_out)
{
    Report *report = tap->report;
    const char *defect_before = report->defect;
    for (guint depth = 0; depth <= tap->depth; depth++) {
        if (tap->levels[depth].running != NULL)
            report_add_unfinished(report, tap->levels[depth].running);
    }
    check_plan(tap, &tap->levels[0], NULL);
    if (tap->depth > 0 || tap->yaml_indent > 0)
        format_set_cut_short(report, 0, report->cases->len + (guint)tap->draft.open);
    move_to(tap, 0);
    if (bailed_out)
        report->defect = defect_before;
    else if (report->defect == NULL)
        g_ptr_array_set_size(report->unfinished, 0);
    g_free(tap->levels[0].running);
    draft_clear(&tap->draft);
}

static gboolean read_tap(TextSource *source, Report *report, GError **error)
{
    g_autofree Tap *tap = g_new0(Tap, 1);
    tap->report = report;
    draft_init(&tap->draft, report);
    TapProgress progress = TAP_GOES_ON;
    for (TextLine line; progress == TAP_GOES_ON && text_next_line(source, &line);)
        progress = read_line(tap, &line);
    finish(tap, progress == TAP_BAILED_OUT);
    if (progress != TAP_TOO_DEEP)
        return TRUE;
    diag_set(error, "the subtests nest deeper than the limit of %d levels", DEPTH_LIMIT);
    diag_at(error, "%s:%" G_GINT64_FORMAT, text_origin(source), text_line_number(source) - 1);
    return diag_next(error, "check that this is the file you meant, as its tool wrote it");
}

static gboolean starts_tap(const char *text)
{
    guint32 count = 0;
    return tap_is_version(text) || tap_read_plan(text, &count) || tap_is_point(text) ||
           tap_bail_out_reason(text) != NULL || text_after(text, "# Subtest") != NULL;
}

const Format format_tap = {
    .name = "tap",
    .starts = starts_tap,
    .by_lines = TRUE,
    .read = read_tap,
};
