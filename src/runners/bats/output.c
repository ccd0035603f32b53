/* The extended TAP that bats hands to its formatters. Unlike plain TAP it names the file, and each
 * test as it begins; and a "#" in a description is not escaped, so no TAP reader can take it. */
#include "runners/bats/bats.h"

#include "base/regex.h"
#include "base/text.h"
#include "results/draft.h"
#include "results/format.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    const RunnerJob *job;
    StepEvidence *evidence;
    Draft draft;
    GRegex *point, *ending;
    char *file;
    char *running; /* The description of the test that has begun. */
    gint64 running_number;
    gboolean is_retry;
    char *broken_hook; /* The draft holds its failure, and no case. */
    gint64 planned, reported;
    gboolean is_focused;
} Output;

static void close_point(Output *output)
{
    Draft *draft = &output->draft;
    g_autofree char *hook = g_steal_pointer(&output->broken_hook);
    if (hook == NULL) {
        if (draft->open)
            draft_commit(draft);
        return;
    }
    g_autofree char *text = excerpt_text(&draft->detail, EXCERPT_DETAIL_BYTES);
    if (text == NULL || !regex_finds("line \\d+: (syntax error|unexpected EOF)", text)) {
        draft_commit_error(draft, "%s failed", hook);
    } else {
        findings_add(output->evidence->findings, FINDING_BUILD_FAILED, "fix that error",
                     "a test file is not valid Bash")
            ->detail = g_steal_pointer(&text);
        output->evidence->ending_explained = TRUE;
    }
    draft->open = FALSE;
}

static void begin_draft(Output *output, const char *description)
{
    const char *file = output->file;
    const char *inside = file != NULL ? path_below(output->job->root, file) : NULL;
    draft_begin(&output->draft, file != NULL ? bats_shown_file(output->job, file) : NULL,
                "::", description);
    draft_set_file(&output->draft, inside != NULL ? inside : file);
}

/* Such a test replaced or killed its shell, and bats went on to the next. */
static void abandon_running(Output *output)
{
    g_autofree char *description = g_steal_pointer(&output->running);
    if (description == NULL)
        return;
    begin_draft(output, description);
    report_add_unfinished(output->draft.report, output->draft.name->str);
    output->draft.open = FALSE;
}

static void read_begin(Output *output, gint64 number, const char *description)
{
    output->is_retry = output->running != NULL && number == output->running_number;
    if (output->is_retry)
        return;
    abandon_running(output);
    output->running = g_strdup(description);
    output->running_number = number;
}

static gboolean read_broken_hook(Output *output, const char *text)
{
    if (!regex_finds("^((setup|teardown)_(file failed|suite)|source failed|"
                     "bats-gather-tests)$",
                     text))
        return FALSE;
    begin_draft(output, text);
    output->broken_hook =
        g_str_has_suffix(text, " failed")
            ? g_strndup(output->draft.name->str, output->draft.name->len - strlen(" failed"))
            : g_strdup(text);
    output->planned = 0;
    return TRUE;
}

static void read_result(Output *output, gboolean passed, gint64 number, const char *text)
{
    if (number != output->running_number)
        abandon_running(output);
    g_autofree char *description = g_steal_pointer(&output->running);
    if (description == NULL && !passed && read_broken_hook(output, text))
        return;
    gsize known =
        description != NULL && g_str_has_prefix(text, description) ? strlen(description) : 0;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(output->ending, text + known, 0, &match);
    int length = 0;
    g_match_info_fetch_pos(match, 0, &length, NULL);
    g_autofree char *name = g_strndup(text, known + (gsize)length);
    g_autofree char *milliseconds = g_match_info_fetch(match, 1);
    g_autofree char *directive = g_match_info_fetch(match, 2);

    Draft *draft = &output->draft;
    begin_draft(output, name);
    const char *skip_reason = directive != NULL ? text_after(directive, "skip") : NULL;
    draft->test.status = !passed ? CASE_FAILED : skip_reason != NULL ? CASE_SKIPPED : CASE_PASSED;
    draft->test.flaky = passed && output->is_retry;
    draft->test.seconds = (float)count_from_text(milliseconds) / 1000;
    if (text_is_set(directive))
        excerpt_add_line(&draft->message,
                         skip_reason != NULL ? skip_reason + (*skip_reason == ' ') : directive);
    output->is_retry = FALSE;
    output->reported++;
}

static void read_line(Output *output, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (line[0] == '#') {
        if (output->draft.open)
            excerpt_add_line(&output->draft.detail, line + 1 + (line[1] == ' '));
    } else if (g_regex_match(output->point, line, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        int end = 0;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        close_point(output);
        if (line[0] == 'b')
            read_begin(output, count_from_text(digits), line + end);
        else
            read_result(output, line[0] == 'o', count_from_text(digits), line + end);
    } else if (g_str_has_prefix(line, "suite /")) {
        close_point(output);
        abandon_running(output);
        g_free(output->file);
        output->file = g_strdup(line + strlen("suite "));
    } else if (output->planned < 0 && g_str_has_prefix(line, "1..")) {
        output->planned = count_from_text(line + strlen("1.."));
    } else if (g_str_has_prefix(line, "WARNING: This test run only contains tests tagged")) {
        output->is_focused = TRUE;
    }
}

void bats_read_output(const RunnerJob *job, const char *path, StepEvidence *evidence)
{
    g_autoptr(GRegex) point = regex_new("^(?:begin|ok|not ok) (\\d+) ?", 0, NULL);
    g_autoptr(GRegex) ending =
        regex_new("(?: in (\\d+)ms)?(?: # (skip(?: .*)?|timeout after \\d+ ?s))?$", 0, NULL);
    Report *report = evidence->report;
    Output output = {
        .job = job, .evidence = evidence, .point = point, .ending = ending, .planned = -1};
    draft_init(&output.draft, report);
    g_autoptr(TextSource) source = text_open(path, NULL);
    for (TextLine line; source != NULL && text_next_line(source, &line);)
        read_line(&output, line.text);
    close_point(&output);
    abandon_running(&output);
    draft_clear(&output.draft);
    g_free(output.file);

    evidence->report_missing = output.planned < 0;
    if (output.is_focused)
        findings_add(evidence->findings, FINDING_INCOMPLETE_RESULTS,
                     "remove the tag, and choose tests with --filter",
                     "the tag bats:focus left all other tests out");
    else if (output.reported < output.planned)
        format_set_cut_short(report, output.planned, output.reported);
    /* Status 1 is also how bats says each of these. */
    if (step_exited_with(evidence, 1) &&
        (output.is_focused || output.planned == 0 || output.reported < output.planned))
        evidence->ending_explained = TRUE;
}
