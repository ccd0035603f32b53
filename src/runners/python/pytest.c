/* pytest, through the plugin proctor_pytest.py. */
#include "runners/python/python.h"

#include <string.h>

enum {
    STATUS_INTERRUPTED = 2,
    STATUS_INTERNAL_ERROR = 3,
    STATUS_USAGE_ERROR = 4,
};

static const char how_to_install[] = "install pytest where this project's Python finds it: "
                                     "python3 -m pip install pytest (Debian: python3-pytest)";

static gboolean adopt(char *const *argv, Suite *suite)
{
    return python_adopt(argv, "pytest", TRUE, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    return python_default_program(job, "pytest", error);
}

static const char *const *probe(const RunnerJob *job)
{
    static const char *const words[] = {"-c",
                                        "import sys; del sys.path[0]; import importlib.util as u; "
                                        "sys.exit(not u.find_spec('pytest'))",
                                        NULL};
    /* A launcher such as `uv run` would install things. */
    gboolean is_plain = g_strv_length(job->program) == 3 && strcmp(job->program[1], "-m") == 0 &&
                        strcmp(job->program[2], "pytest") == 0;
    return is_plain ? words : NULL;
}

static void add_words(const RunnerJob *job, Step *step, const char *folder, gboolean listing)
{
    step_add(step, "-p", "proctor_pytest", NULL);
    step_add_printf(step, "--proctor=%s", folder);
    if (listing)
        step_add(step, "--collect-only", "-qq", NULL);
    step_add_all(step, job->args);
    if (g_file_test(job->path, G_FILE_TEST_IS_REGULAR) || strcmp(job->path, job->cwd) != 0)
        step_add(step, job->path, NULL);
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    return python_link_plan(job, selection, add_words, steps, error);
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    Report *report = evidence->report;
    const char *tail = evidence->log_tail != NULL ? evidence->log_tail : "";
    PythonProgress progress = python_link_read(job, step, evidence);
    if (evidence->ending != ENDING_EXITED || evidence->code == 0)
        return;

    if (progress == PYTHON_NOT_BEGUN && strstr(tail, ": No module named pytest") != NULL) {
        findings_add(evidence->findings, FINDING_NOT_STARTED, how_to_install,
                     "pytest is not installed for %s", job->program[0]);
        evidence->ending_explained = TRUE;
    } else if (evidence->code == STATUS_USAGE_ERROR && report->cases->len == 0) {
        if (report->errors->len == 0)
            report_add_error(report, "pytest refused its arguments, settings or conftest.py\n%s",
                             evidence->log_tail != NULL ? evidence->log_tail : "");
        evidence->ending_explained = TRUE;
    } else if (progress == PYTHON_ENDED &&
               (evidence->code == STATUS_INTERRUPTED || evidence->code == STATUS_INTERNAL_ERROR)) {
        evidence->ending_explained = report->errors->len > 0 || report_counts(report).failed > 0;
    }
    python_explain_missing_project(job, evidence);
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    return python_link_list(job, paths, add_words, interpret, cases, error);
}

static const char *const caches[] = {"__pycache__", ".pytest_cache", ".hypothesis", ".benchmarks",
                                     ".coverage",   ".coverage.*",   NULL};

const Runner runner_pytest = {
    .name = "pytest",
    .stop_early = (const char *const[]){"--exitfirst", NULL},
    .summary = "pytest, for Python",
    .how_to_install = how_to_install,
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .caches = caches,
    .stacks = &python_stacks,
    .selects_names = TRUE,
    .detect = python_detect_pytest,
    .adopt = adopt,
    .default_program = default_program,
    .probe = probe,
    .list = list,
    .plan = plan,
    .can_select = python_can_select,
    .collector = &python_collector,
    .interpret = interpret,
};
