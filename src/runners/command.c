/* The runner of suites that name none: one command, with or without a report. */
#include "runners/runner.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/regex.h"
#include "base/vars.h"
#include "runners/javascript/javascript.h"

#include <string.h>

enum {
    STATUS_SKIP = 77,
    SHELL_BROKEN_PIPE = 141,
};

static gboolean ask_for_report(RunnerJob *job, Step *step, GError **error)
{
    const ResultsSetting *results = &job->suite->results;
    const char *fresh_path = runner_job_getenv(job, "PROCTOR_RESULTS");
    step->report_need = results->required ? REPORT_REQUIRED : REPORT_OPTIONAL;
    step->report_format = g_strdup(results->format);
    if (results->from == NULL) {
        step->report_from = glob_escape(fresh_path);
        /* --format does not say where the report goes. */
        step->report_or_stdout = results->required && job->suite->origin == SUITE_COMMAND_LINE;
        if (step->report_or_stdout) {
            g_autofree char *folder = runner_job_new_folder(job);
            step->stdout_file = g_build_filename(folder, "stdout", NULL);
        }
    } else if (strcmp(results->from, "stdout") == 0) {
        step->stdout_file = g_strdup(fresh_path);
    } else {
        g_autofree char *from =
            vars_expand_escaped(results->from, job->env, glob_append_escaped, error);
        if (from == NULL)
            return FALSE;
        g_autofree char *folder = glob_escape(job->cwd);
        step->report_from = g_canonicalize_filename(from, folder);
    }
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    (void)selection;
    if (suite_only_checks_artifacts(job->suite))
        return TRUE;
    Step *step = runner_job_command_step(job, &job->suite->run, error);
    if (step == NULL)
        return FALSE;
    Step *only_tests = javascript_script_without_checks(job, step);
    if (only_tests != NULL) {
        step_free(step);
        step = only_tests;
    }
    g_ptr_array_add(steps, step);
    /* A shell string is never changed: it finds the arguments in "$@". */
    if (step->shell_text != NULL && job->args[0] != NULL) {
        step_add(step, job->suite->name, NULL);
        if (!regex_finds("\\$\\{?[@*#1-9]", step->shell_text))
            runner_job_note(job, "its command did not get the arguments: add \"$@\" to `run`");
    }
    step_add_all(step, job->args);
    return ask_for_report(job, step, error);
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    gboolean skips = step_exited_with(evidence, STATUS_SKIP);
    gboolean has_report = step->report_need == REPORT_REQUIRED || evidence->report_count > 0;
    if (has_report && !(skips && evidence->report->cases->len == 0))
        return;

    Report *report = evidence->report;
    const char *name = job->suite->name;
    if (evidence->ending == ENDING_SIGNALLED || evidence->ending == ENDING_TIMED_OUT ||
        evidence->ending == ENDING_OVER_MEMORY)
        report_add_unfinished(report, name);
    if (evidence->ending != ENDING_EXITED)
        return;

    CaseStatus status = evidence->code == 0 ? CASE_PASSED : skips ? CASE_SKIPPED : CASE_FAILED;
    TestCase *test = report_add_case(report, name, status);
    test->seconds = (float)evidence->duration_us / G_USEC_PER_SEC;
    evidence->ending_explained = TRUE;
    if (status == CASE_PASSED) {
        if (job->suite->origin == SUITE_COMMAND_LINE || job->suite->origin == SUITE_DETECTED)
            runner_job_note(job, "judged by its exit status only: it gave no report");
        return;
    }
    const char *remark =
        step->shell_text != NULL && evidence->code == SHELL_BROKEN_PIPE
            ? ": a pipe's reader left early, as head and grep -q do, and pipefail is on"
            : "";
    g_autofree char *message = g_strdup_printf("exited with status %d%s", evidence->code, remark);
    test->message = report_text(report, message);
    test->detail = report_text(report, evidence->log_tail);
    evidence->report_missing = FALSE;
    report->defect = NULL;
}

const Runner runner_command = {
    .name = "command",
    .summary = "Any command",
    .plan = plan,
    .interpret = interpret,
};
