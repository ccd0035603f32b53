#include "report/closing.h"

#include "report/phrase.h"
#include "store/bundle.h"

#include <string.h>

enum {
    MOST_ENTRIES = 20,
    MOST_ALIKE_NAMED = 3,
    MOST_MESSAGE_LINES = 16,
    MOST_DETAIL_LINES = 24,
    MOST_FINDING_LINES = 60,
    EVERY_LINE = 0,
};

static const char INDENT[] = "    ";
static const char EVIDENCE_INDENT[] = "      ";

static void put_remainder(Canvas *canvas, guint count, const char *noun)
{
    if (count == 0)
        return;
    g_string_append(canvas->text, "  ... and ");
    phrase_count(canvas->text, count, noun);
    g_string_append(canvas->text, "\n\n");
}

static void put_failure_title(Canvas *canvas, const Failure *failure)
{
    g_autofree char *place = failure_place(failure);
    g_autofree char *title = failure_title(failure);
    g_string_append(canvas->text, "  ");
    canvas_put(canvas, PAINT_BAD, title);
    if (place != NULL) {
        g_string_append(canvas->text, "  (");
        canvas_put(canvas, PAINT_PLAIN, place);
        g_string_append_c(canvas->text, ')');
    }
    g_string_append_c(canvas->text, '\n');
}

static void put_rerun(Canvas *canvas, const Failure *failure)
{
    g_autofree char *rerun = failure_rerun(failure);
    if (rerun == NULL)
        return;
    g_string_append_printf(canvas->text, "%srerun: ", INDENT);
    canvas_put(canvas, PAINT_STRONG, rerun);
    g_string_append_c(canvas->text, '\n');
}

static void put_alike(Canvas *canvas, const Failure *first)
{
    if (first->alike_count == 0)
        return;
    g_string_append_printf(canvas->text, "%sthe same in ", INDENT);
    phrase_count(canvas->text, first->alike_count, "more test");
    const Failure *other = first->next_alike;
    for (guint named = 0; other != NULL && named < MOST_ALIKE_NAMED; named++) {
        g_string_append(canvas->text, named == 0 ? ": " : ", ");
        g_autofree char *title = failure_title(other);
        canvas_put(canvas, PAINT_PLAIN, other->suite == first->suite ? other->test->name : title);
        other = other->next_alike;
    }
    g_string_append(canvas->text, other != NULL ? ", ...\n" : "\n");
}

static void put_message_and_detail(Canvas *canvas, const Failure *failure, guint message_lines,
                                   guint detail_lines)
{
    const char *message = failure_message_beside_detail(failure);
    if (message != NULL)
        canvas_put_block(canvas, PAINT_PLAIN, INDENT, message, message_lines);
    if (failure->test->detail != NULL)
        canvas_put_block(canvas, PAINT_PLAIN, message != NULL ? EVIDENCE_INDENT : INDENT,
                         failure->test->detail, detail_lines);
}

static void put_failure(Canvas *canvas, const Failure *failure, ClosingDepth depth)
{
    const TestCase *test = failure->test;
    /* With a line to go to and a message of several words, the detail can wait in the bundle. */
    gboolean message_suffices =
        test->line > 0 && test->message != NULL && strchr(test->message, ' ') != NULL;
    put_failure_title(canvas, failure);
    if (message_suffices && depth != CLOSING_FULL)
        canvas_put_block(canvas, PAINT_PLAIN, INDENT, test->message, MOST_MESSAGE_LINES);
    else
        put_message_and_detail(canvas, failure, MOST_MESSAGE_LINES, MOST_DETAIL_LINES);
    put_rerun(canvas, failure);
    put_alike(canvas, failure);
    g_string_append_c(canvas->text, '\n');
}

static void put_failures(Canvas *canvas, const RunResult *run, ClosingDepth depth)
{
    g_autoptr(GArray) failures = failures_collect(run);
    guint entries = 0;
    guint covered = 0;
    for (guint i = 0; i < failures->len && entries < MOST_ENTRIES; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        if (failure->is_repeat)
            continue;
        put_failure(canvas, failure, depth);
        entries++;
        covered += 1 + failure->alike_count;
    }
    put_remainder(canvas, failures->len - covered, "more failed test");
}

static void put_finding(Canvas *canvas, const Finding *finding, guint most_lines)
{
    gboolean is_light = finding->severity < SEVERITY_UNTRUSTED;
    Paint paint = finding->severity == SEVERITY_FAILED ? PAINT_BAD : PAINT_DOUBT;
    g_string_append(canvas->text, "  ");
    if (is_light) {
        canvas_put(canvas, paint, severity_name(finding->severity));
        g_string_append(canvas->text, ": ");
    }
    if (finding->suite != NULL) {
        canvas_put(canvas, PAINT_PLAIN, finding->suite);
        g_string_append(canvas->text, ": ");
    }
    canvas_put(canvas, is_light ? PAINT_PLAIN : paint, finding->message);
    g_string_append_printf(canvas->text, "  [%s]\n", finding_kind(finding->code)->name);
    if (finding->detail != NULL)
        canvas_put_block(canvas, PAINT_PLAIN, EVIDENCE_INDENT, finding->detail, most_lines);
    canvas_put_block(canvas, PAINT_PLAIN, INDENT, finding->hint, EVERY_LINE);
    g_string_append_c(canvas->text, '\n');
}

/* One cause often hits many suites, as when the run ends before their turn. */
static guint count_repeats(const GPtrArray *findings, guint first)
{
    const Finding *model = findings->pdata[first];
    guint next = first + 1;
    for (; next < findings->len; next++) {
        const Finding *other = findings->pdata[next];
        if (other->suite == NULL || other->code != model->code ||
            strcmp(other->message, model->message) != 0 ||
            g_strcmp0(other->detail, model->detail) != 0)
            break;
    }
    return next - first - 1;
}

static void put_findings(Canvas *canvas, const RunResult *run)
{
    g_autoptr(GPtrArray) findings = failures_findings(run, SEVERITY_WARNING);
    guint covered = 0;
    for (guint entries = 0; covered < findings->len && entries < MOST_ENTRIES; entries++) {
        guint repeats = count_repeats(findings, covered);
        const Finding *first = findings->pdata[covered++];
        put_finding(canvas, first, MOST_FINDING_LINES);
        if (repeats < MOST_ALIKE_NAMED)
            continue;
        g_string_truncate(canvas->text, canvas->text->len - 1);
        const Finding *last = findings->pdata[covered + repeats - 1];
        gboolean is_one_suite = g_strcmp0(first->suite, last->suite) == 0;
        g_string_append_printf(canvas->text, "%sthe same %s", INDENT, is_one_suite ? "" : "in ");
        phrase_count(canvas->text, repeats, is_one_suite ? "more time" : "more suite");
        g_string_append(canvas->text, "\n\n");
        covered += repeats;
    }
    put_remainder(canvas, findings->len - covered, "more finding");
}

static void put_notes(Canvas *canvas, const RunResult *run)
{
    g_autoptr(GPtrArray) notes = phrase_notes(run);
    guint shown = MIN(notes->len, MOST_ENTRIES);
    for (guint i = 0; i < shown; i++) {
        g_string_append(canvas->text, "  note: ");
        canvas_put(canvas, PAINT_PLAIN, notes->pdata[i]);
        g_string_append_c(canvas->text, '\n');
    }
    put_remainder(canvas, notes->len - shown, "more note");
    if (shown > 0 && shown == notes->len)
        g_string_append_c(canvas->text, '\n');
}

/* As a path that works from the current folder. */
static char *evidence_path(const RunResult *run)
{
    g_autofree char *current = g_get_current_dir();
    gboolean works_here =
        run->root == NULL || g_path_is_absolute(run->bundle) || strcmp(current, run->root) == 0;
    g_autofree char *folder =
        works_here ? g_strdup(run->bundle) : g_build_filename(run->root, run->bundle, NULL);
    g_autofree char *digest = g_build_filename(folder, BUNDLE_DIGEST, NULL);
    gboolean has_digest = run->verdict != VERDICT_PASSED && g_file_test(digest, G_FILE_TEST_EXISTS);
    return has_digest ? g_steal_pointer(&digest) : g_steal_pointer(&folder);
}

static void put_tally(Canvas *canvas, const RunResult *run)
{
    g_autofree char *verdict = g_ascii_strup(verdict_name(run->verdict), -1);
    g_autofree char *tally = phrase_tally(run);
    canvas_put(canvas, style_of_verdict(run->verdict), verdict);
    g_string_append_printf(canvas->text, "  %s\n", tally);
    g_autofree char *coverage = phrase_coverage(run);
    if (coverage != NULL)
        g_string_append_printf(canvas->text, "coverage: %s\n", coverage);
    if (run->bundle == NULL)
        return;
    g_autofree char *path = evidence_path(run);
    g_string_append(canvas->text, "details: ");
    canvas_put(canvas, PAINT_PLAIN, path);
    g_string_append_c(canvas->text, '\n');
}

void closing_put(Canvas *canvas, const RunResult *run, ClosingDepth depth, gboolean follows_text)
{
    if (follows_text)
        g_string_append_c(canvas->text, '\n');
    put_failures(canvas, run, depth);
    put_findings(canvas, run);
    if (depth != CLOSING_BRIEF)
        put_notes(canvas, run);
    put_tally(canvas, run);
}

void closing_put_whole(Canvas *canvas, const RunResult *run, const GArray *failures,
                       const GPtrArray *findings)
{
    for (guint i = 0; i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        put_failure_title(canvas, failure);
        put_message_and_detail(canvas, failure, EVERY_LINE, EVERY_LINE);
        put_rerun(canvas, failure);
        g_string_append_c(canvas->text, '\n');
    }
    for (guint i = 0; i < findings->len; i++)
        put_finding(canvas, findings->pdata[i], EVERY_LINE);
    put_tally(canvas, run);
}
