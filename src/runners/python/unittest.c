/* Python's unittest, through proctor_unittest.py, which takes the same arguments. */
#include "runners/python/python.h"

#include <string.h>

static gboolean adopt(char *const *argv, Suite *suite)
{
    return python_adopt(argv, "unittest", FALSE, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    return python_default_program(job, "unittest", error);
}

/* `program` may be the interpreter alone, or go on with "-m unittest". */
static void drop_module(GPtrArray *argv)
{
    const char *last = argv->pdata[argv->len - 1];
    if (strcmp(last, "-munittest") == 0)
        g_ptr_array_set_size(argv, (gint)argv->len - 1);
    else if (argv->len > 2 && strcmp(last, "unittest") == 0)
        g_ptr_array_set_size(argv, (gint)argv->len - 2);
}

static void add_words(const RunnerJob *job, Step *step, const char *folder,
                      gboolean listing G_GNUC_UNUSED)
{
    drop_module(step->argv);
    step_add(step, "-m", "proctor_unittest", folder, NULL);
    if (g_file_test(job->path, G_FILE_TEST_IS_REGULAR))
        step_add(step, job->path, NULL);
    else if (strcmp(job->path, job->cwd) != 0 && g_strcmp0(job->args[0], "discover") != 0)
        step_add(step, "discover", "-s", job->path, NULL);
    step_add_all(step, job->args);
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    return python_link_plan(job, selection, add_words, steps, error);
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    python_link_read(job, step, evidence);
    python_explain_missing_project(job, evidence);
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    return python_link_list(job, paths, add_words, interpret, cases, error);
}

static const char *const caches[] = {"__pycache__", NULL};

const Runner runner_unittest = {
    .name = "unittest",
    .stop_early = (const char *const[]){"--failfast", NULL},
    .summary = "unittest, from Python's standard library",
    .how_to_install = "install Python 3 (Debian: apt-get install python3)",
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .caches = caches,
    .stacks = &python_stacks,
    .selects_names = TRUE,
    .detect = python_detect_unittest,
    .adopt = adopt,
    .default_program = default_program,
    .list = list,
    .plan = plan,
    .can_select = python_can_select,
    .collector = &python_collector,
    .interpret = interpret,
};
