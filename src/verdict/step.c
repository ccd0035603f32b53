/* What one process, its log and its report say. */
#include "verdict/verdict.h"

#include "base/units.h"
#include "verdict/memory.h"
#include "verdict/wording.h"

#include <string.h>

enum {
    MOST_RUN_ERRORS = 20
};

static gboolean has_failed_case(const Report *report)
{
    for (guint i = 0; i < report->cases->len; i++) {
        if (report_case(report, i)->status == CASE_FAILED)
            return TRUE;
    }
    return FALSE;
}

static gboolean ended_by_itself(const StepEvidence *evidence)
{
    return evidence->ending == ENDING_EXITED || evidence->ending == ENDING_UNKNOWN;
}

static gboolean exited_badly(const StepEvidence *evidence)
{
    return evidence->ending == ENDING_EXITED && evidence->code != 0 && !evidence->ending_explained;
}

gboolean verdict_step_stopped_early(const StepEvidence *evidence)
{
    if (!ended_by_itself(evidence))
        return !evidence->ending_explained;
    return evidence->report_missing || evidence->report->defect != NULL ||
           evidence->report->unfinished->len > 0;
}

gboolean verdict_step_succeeded(const StepEvidence *evidence)
{
    return evidence->ending != ENDING_NOT_STARTED && !verdict_step_stopped_early(evidence) &&
           !exited_badly(evidence) && evidence->report->errors->len == 0 &&
           !has_failed_case(evidence->report);
}

/* "exited with status 2": goes after a subject. */
static char *describe_ending(const StepEvidence *evidence)
{
    g_autofree char *limit = NULL;
    switch (evidence->ending) {
    case ENDING_SIGNALLED:
        return g_strdup_printf("was ended by %s", os_signal_name(evidence->code));
    case ENDING_TIMED_OUT:
        limit = units_format_duration(evidence->limit_us);
        return g_strdup_printf("ran out of time after %s", limit);
    case ENDING_OVER_MEMORY:
        return verdict_describe_memory_ending(evidence);
    case ENDING_NOT_STARTED:
        return g_strdup_printf("did not start: %s", evidence->why_not_started);
    case ENDING_CANCELLED:
        return g_strdup("was interrupted");
    case ENDING_LOST:
        return g_strdup("was lost when the process that watched it was killed");
    default:
        return g_strdup_printf("exited with status %d", evidence->code);
    }
}

/* " while a, b ran", or nothing. A command that is its own case needs no naming. */
static char *describe_unfinished(const Report *report, const char *suite_name)
{
    const GPtrArray *names = report->unfinished;
    if (names->len == 0 || (names->len == 1 && g_strcmp0(names->pdata[0], suite_name) == 0))
        return g_strdup("");
    g_autofree char *list = wording_list((const char *const *)names->pdata, names->len);
    return g_strdup_printf(", with %s unfinished", list);
}

static void fail_unfinished_cases(Report *report, const char *ending)
{
    g_autoptr(GHashTable) missing = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < report->unfinished->len; i++)
        g_hash_table_add(missing, report->unfinished->pdata[i]);
    for (guint i = 0; i < report->cases->len; i++) {
        if (report_case(report, i)->status == CASE_FAILED)
            g_hash_table_remove(missing, report_case(report, i)->name);
    }
    g_autofree char *message = g_strconcat("never finished: the process ", ending, NULL);
    for (guint i = 0; i < report->unfinished->len; i++) {
        const char *name = report->unfinished->pdata[i];
        if (g_hash_table_remove(missing, name))
            report_add_case(report, name, CASE_FAILED)->message = report_text(report, message);
    }
}

static const struct {
    FindingCode code;
    const char *hint;
} endings[] = {
    [ENDING_EXITED] = {FINDING_EXIT_STATUS, "look for the cause at the end of its log"},
    [ENDING_SIGNALLED] = {FINDING_CRASHED, "debug it with: proctor run --attach"},
    [ENDING_TIMED_OUT] = {FINDING_TIMEOUT, "look for a hang in its log, or raise its `timeout`"},
    [ENDING_OVER_MEMORY] = {FINDING_MEMORY_LIMIT, MEMORY_HINT},
    [ENDING_NOT_STARTED] = {FINDING_NOT_STARTED, "check the command, and what it needs"},
    [ENDING_CANCELLED] = {FINDING_INCOMPLETE_RESULTS, "run it again, to its end"},
    [ENDING_LOST] = {FINDING_INCOMPLETE_RESULTS, "find what kills processes here, and run again"},
};

static const char *hint_for_ending(const StepEvidence *evidence)
{
    return evidence->next_step != NULL ? evidence->next_step : endings[evidence->ending].hint;
}

/* Returns whether the ending also accounts for a report that is missing or cut short. */
static gboolean examine_ending(GPtrArray *findings, StepEvidence *evidence, const char *suite_name)
{
    Report *report = evidence->report;
    gboolean is_explained = evidence->ending_explained;
    if (ended_by_itself(evidence)) {
        is_explained =
            !exited_badly(evidence) ||
            (report->unfinished->len == 0 && (report->errors->len > 0 || has_failed_case(report)));
    }
    if (is_explained || evidence->ending == ENDING_STOPPED)
        return !is_explained;

    FindingCode code = endings[evidence->ending].code;
    g_autofree char *ending = describe_ending(evidence);
    g_autofree char *unfinished = describe_unfinished(report, suite_name);
    const char *remark =
        code == FINDING_EXIT_STATUS && report->unfinished->len == 0 && report->cases->len > 0
            ? ", though no test failed"
            : unfinished;
    findings_add(findings, code, hint_for_ending(evidence), "%s%s", ending, remark)->detail =
        g_strdup(evidence->log_tail);
    if (finding_kind(code)->severity == SEVERITY_FAILED)
        fail_unfinished_cases(report, ending);
    return TRUE;
}

/* The first line of "WHAT: CAUSE", from its colon; NULL if it has none. */
static char *cause_of(const char *error)
{
    g_autofree char *line = g_strndup(error, strcspn(error, "\n"));
    return g_strdup(strstr(line, ": "));
}

/* One broken import is an error in every file, so each cause is told once. */
static void examine_run_errors(GPtrArray *findings, const Report *report)
{
    static const char hint[] = "fix this first: tests may not have run";
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint first = findings->len, untold = 0;
    guint repeats[MOST_RUN_ERRORS] = {0};
    for (guint i = 0; i < report->errors->len; i++) {
        const char *text = report->errors->pdata[i];
        g_autofree char *cause = cause_of(text);
        guint *earlier = cause != NULL ? g_hash_table_lookup(told, cause) : NULL;
        if (earlier != NULL || findings->len - first == MOST_RUN_ERRORS) {
            ++*(earlier != NULL ? earlier : &untold);
            continue;
        }
        if (cause != NULL)
            g_hash_table_insert(told, g_steal_pointer(&cause), &repeats[findings->len - first]);
        int length = (int)strcspn(text, "\n");
        Finding *finding = findings_add(findings, FINDING_RUN_ERROR, hint, "%.*s", length, text);
        if (text[length] != '\0' && text[length + 1] != '\0')
            finding->detail = g_strdup(text + length + 1);
    }
    for (guint i = first; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (repeats[i - first] == 0)
            continue;
        g_autofree char *one = finding->message;
        finding->message = g_strdup_printf("%s (and %u more like it)", one, repeats[i - first]);
    }
    if (untold > 0)
        findings_add(findings, FINDING_RUN_ERROR, hint, "and %u more outside any test", untold);
}

static char *list_stale_files(const StepEvidence *evidence)
{
    return wording_list((const char *const *)evidence->stale_files,
                        g_strv_length(evidence->stale_files));
}

static void examine_completeness(GPtrArray *findings, const StepEvidence *evidence)
{
    const Report *report = evidence->report;
    Finding *finding = NULL;
    if (evidence->report_missing && evidence->stale_files != NULL) {
        g_autofree char *files = list_stale_files(evidence);
        finding = findings_add(findings, FINDING_STALE_RESULTS,
                               "make the command write its report there on every run",
                               "the only report is one that this run did not write: %s", files);
    } else if (evidence->report_missing) {
        finding = findings_add(findings, FINDING_NO_RESULTS,
                               "look for an early exit in its log, and check where the report goes",
                               "no report was written");
    } else if (report->defect != NULL || report->unfinished->len > 0) {
        g_autofree char *unfinished = describe_unfinished(report, NULL);
        const char *cause = report->defect != NULL ? report->defect : "the report ends early";
        gboolean is_named =
            report->unfinished->len == 1 && strstr(cause, report->unfinished->pdata[0]) != NULL;
        finding = findings_add(findings, FINDING_INCOMPLETE_RESULTS,
                               "look for an early exit at the end of its log", "%s%s", cause,
                               is_named ? "" : unfinished);
        finding->follows_failure = evidence->chose_to_stop && report->unfinished->len == 0;
    }
    if (finding != NULL)
        finding->detail = g_strdup(evidence->log_tail);
}

static void examine_leftovers(GPtrArray *findings, const StepEvidence *evidence, const char *what)
{
    int count = evidence->usage.leftover_count;
    if (count == 0)
        return;
    findings_add(findings, FINDING_ORPHANS,
                 "end them in the test, or start a server that must last in `setup`",
                 "%s%sleft %d process%s running, now ended: %s", what, what[0] != '\0' ? " " : "",
                 count, count == 1 ? "" : "es", evidence->usage.leftovers);
}

static void label_findings(GPtrArray *findings, guint first, const char *label)
{
    for (guint i = first; label != NULL && i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        g_autofree char *plain = finding->message;
        finding->message = g_strdup_printf("%s: %s", label, plain);
    }
}

void verdict_take_step(SuiteResult *result, StepEvidence *evidence)
{
    GPtrArray *findings = result->findings;
    guint first = findings->len;
    gboolean ending_says_why = examine_ending(findings, evidence, result->name);
    examine_run_errors(findings, evidence->report);
    if (!ending_says_why && !(evidence->report_missing && evidence->report->errors->len > 0))
        examine_completeness(findings, evidence);
    if (evidence->log_match != NULL)
        findings_add(findings, FINDING_LOG_MATCH, "fix what the line reports",
                     "the log matches `fail-on-log`: %s", evidence->log_match);
    examine_leftovers(findings, evidence, "");
    findings_absorb(findings, evidence->findings);
    label_findings(findings, first, evidence->label);

    if (evidence->stale_files != NULL && !evidence->report_missing) {
        g_autofree char *files = list_stale_files(evidence);
        g_ptr_array_add(result->notes,
                        g_strconcat("ignored reports that this run did not write: ", files, NULL));
    }
    report_absorb(result->report, evidence->report);
}

gboolean verdict_take_chore(GPtrArray *findings, StepEvidence *evidence, FindingCode code,
                            const char *what)
{
    examine_leftovers(findings, evidence, what);
    findings_absorb(findings, evidence->findings);
    if (step_exited_with(evidence, 0))
        return TRUE;
    if (evidence->ending == ENDING_STOPPED)
        return FALSE;
    const char *hint = endings[ENDING_EXITED].hint;
    if (finding_kind(endings[evidence->ending].code)->severity != SEVERITY_FAILED) {
        code = FINDING_NOT_STARTED;
        hint = hint_for_ending(evidence);
    }
    g_autofree char *ending = describe_ending(evidence);
    findings_add(findings, code, hint, "%s %s", what, ending)->detail =
        g_strdup(evidence->log_tail);
    return FALSE;
}
