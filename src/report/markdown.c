#include "report/formats.h"

#include "base/escape.h"
#include "base/units.h"
#include "report/phrase.h"

#include <string.h>

/* A digest stays short enough to read, and under the 1 MiB that GitHub takes as a step summary. */
enum {
    MOST_ENTRIES = 50,
    MOST_ALIKE_LISTED = 20,
    MOST_SUITE_ROWS = 100,
    LONGEST_EXCERPT = 4000,
    LONGEST_VARIANT = 160,
};

static void put_line(GString *out, const char *markup, const char *text)
{
    g_string_append(out, markup);
    escape_markdown(out, text);
    g_string_append_c(out, '\n');
}

/* `longest` is in bytes; 0 is no limit. */
static void put_block(GString *out, const char *text, gsize longest)
{
    if (text == NULL || *text == '\0')
        return;
    g_string_append_c(out, '\n');
    g_autofree char *excerpt = phrase_abridged(text, longest != 0 ? longest : G_MAXSIZE);
    escape_markdown_block(out, excerpt);
}

static void put_remainder(GString *out, const char *markup, guint count, const char *noun)
{
    if (count == 0)
        return;
    g_string_append_printf(out, "%sand ", markup);
    phrase_count(out, count, noun);
    g_string_append_c(out, '\n');
}

static void put_title(GString *out, const char *markup, const Failure *failure)
{
    g_autofree char *title = failure_title(failure);
    put_line(out, markup, title);
}

static void put_failure_body(GString *out, const Failure *failure, gsize longest)
{
    g_autofree char *place = failure_place(failure);
    g_autofree char *rerun = failure_rerun(failure);
    if (failure->past != NULL) {
        g_autofree char *age = phrase_age(failure->past);
        age[0] = g_ascii_toupper(age[0]);
        g_string_append_printf(out, "\n**%s.**\n", age);
    }
    if (place != NULL)
        put_line(out, "\nAt ", place);
    put_block(out, failure_message_beside_detail(failure), longest);
    put_block(out, failure->test->detail, longest);
    if (rerun != NULL)
        g_string_append(out, "\nTo run it again:\n");
    put_block(out, rerun, 0);
}

/* " (2 new, 297 already failing)", of those that the first stands for. */
static void put_ages(GString *out, const Failure *first)
{
    guint fresh = 0;
    guint old = 0;
    for (const Failure *other = first->next_alike; other != NULL; other = other->next_alike) {
        fresh += other->past != NULL && other->past->failing_runs == 0;
        old += other->past != NULL && other->past->failing_runs > 0;
    }
    if (fresh + old > 0)
        g_string_append_printf(out, " (%u new, %u already failing)", fresh, old);
}

static void put_other(GString *out, const Failure *other, const Failure *first)
{
    g_autofree char *title = failure_title(other);
    g_string_append(out, "- ");
    escape_markdown(out, title);
    if (other->past != NULL)
        g_string_append(out, other->past->failing_runs == 0 ? " (new)" : " (already failing)");
    if (strcmp(other->test->message, first->test->message) == 0) {
        g_string_append_c(out, '\n');
        return;
    }
    g_autofree char *message = phrase_abridged(other->test->message, LONGEST_VARIANT);
    put_line(out, ": ", message);
}

static void put_alike(GString *out, const Failure *first)
{
    if (first->alike_count == 0)
        return;
    g_string_append(out, "\nThe same cause failed ");
    phrase_count(out, first->alike_count, "more test");
    put_ages(out, first);
    g_string_append(out, ":\n\n");
    guint listed = 0;
    for (const Failure *other = first->next_alike; other != NULL && listed < MOST_ALIKE_LISTED;
         other = other->next_alike, listed++)
        put_other(out, other, first);
    put_remainder(out, "- ", first->alike_count - listed, "other");
}

static void put_failures(GString *out, const RunResult *run, gboolean with_links)
{
    g_autoptr(GArray) failures = failures_collect(run);
    if (failures->len > 0)
        g_string_append(out, "\n## Failed tests\n");
    guint entries = 0;
    guint covered = 0;
    for (guint i = 0; i < failures->len && entries < MOST_ENTRIES; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        if (failure->is_repeat)
            continue;
        put_title(out, "\n### ", failure);
        put_failure_body(out, failure, LONGEST_EXCERPT);
        g_autofree char *page = with_links ? failure_page(failure) : NULL;
        if (page != NULL)
            g_string_append_printf(out, "\n[Full report](%s)\n", page);
        put_alike(out, failure);
        entries++;
        covered += 1 + failure->alike_count;
    }
    put_remainder(out, "\n... ", failures->len - covered, "more failed test");
}

static void put_findings(GString *out, const RunResult *run)
{
    g_autoptr(GPtrArray) findings = failures_findings(run, SEVERITY_WARNING);
    if (findings->len > 0)
        g_string_append(out, "\n## Findings\n");
    guint shown = MIN(findings->len, MOST_ENTRIES);
    for (guint i = 0; i < shown; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append(out, "\n### ");
        if (finding->suite != NULL) {
            escape_markdown(out, finding->suite);
            g_string_append(out, ": ");
        }
        g_string_append_printf(out, "%s (%s)\n", finding_kind(finding->code)->name,
                               severity_name(finding->severity));
        put_line(out, "\n", finding->message);
        put_block(out, finding->detail, (gsize)2 * LONGEST_EXCERPT);
        if (*finding->hint != '\0')
            put_line(out, "\nNext: ", finding->hint);
    }
    put_remainder(out, "\n... ", findings->len - shown, "more finding");
}

static void put_notes(GString *out, const RunResult *run)
{
    g_autoptr(GPtrArray) notes = phrase_notes(run);
    if (notes->len > 0)
        g_string_append(out, "\n## Notes\n\n");
    guint shown = MIN(notes->len, MOST_ENTRIES);
    for (guint i = 0; i < shown; i++)
        put_line(out, "- ", notes->pdata[i]);
    put_remainder(out, "- ", notes->len - shown, "more note");
}

static void put_suite_row(GString *out, const SuiteResult *suite)
{
    g_autofree char *verdict = phrase_verdict(suite->verdict);
    g_autofree char *duration = units_format_duration(suite->duration_us);
    g_string_append(out, "| ");
    escape_markdown(out, suite->id);
    g_string_append_printf(out, " | %s | ", verdict);
    phrase_counts(out, &suite->counts);
    g_string_append_printf(out, " | %s |\n", duration);
}

static void put_suites(GString *out, const RunResult *run)
{
    if (run->suites->len == 0)
        return;
    g_string_append(out, "\n| Suite | Verdict | Tests | Time |\n| --- | --- | --- | ---: |\n");
    guint rows = 0;
    for (int passed = FALSE; passed <= TRUE; passed++) {
        for (guint i = 0; i < run->suites->len && rows < MOST_SUITE_ROWS; i++) {
            const SuiteResult *suite = run->suites->pdata[i];
            if ((suite->verdict == VERDICT_PASSED || suite->reused) == passed) {
                put_suite_row(out, suite);
                rows++;
            }
        }
    }
    put_remainder(out, "\n... ", run->suites->len - rows, "more suite");
}

static void put_heading(GString *out, const RunResult *run)
{
    g_autofree char *verdict = phrase_verdict(run->verdict);
    g_autofree char *tally = phrase_tally(run);
    g_string_append_printf(out, "# %s: %s\n", verdict, tally);
    g_autofree char *coverage = phrase_coverage(run);
    if (coverage != NULL)
        g_string_append_printf(out, "\nCoverage: %s\n", coverage);
}

void markdown_write_summary(OutFile *file, const RunResult *run)
{
    put_heading(file->text, run);
    put_suites(file->text, run);
    put_failures(file->text, run, FALSE);
    put_findings(file->text, run);
    put_notes(file->text, run);
}

void markdown_write_digest(OutFile *file, const RunResult *run)
{
    /* The note is the project's own Markdown. */
    if (run->triage_note != NULL) {
        g_autofree char *note = g_strstrip(g_utf8_make_valid(run->triage_note, -1));
        g_string_append_printf(file->text, "%s\n\n", note);
    }
    put_heading(file->text, run);
    put_failures(file->text, run, TRUE);
    put_findings(file->text, run);
    put_notes(file->text, run);
}

void markdown_write_page(OutFile *file, const Failure *failure)
{
    put_title(file->text, "# ", failure);
    put_failure_body(file->text, failure, 0);
    if (failure->suite->command != NULL)
        g_string_append(file->text, "\nIts suite ran as:\n");
    put_block(file->text, failure->suite->command, LONGEST_EXCERPT);
}
