/* Django's `manage.py test`, with the test runner class in proctor_django.py. */
#include "runners/python/python.h"

#include "base/regex.h"
#include "runners/arguments.h"

#include <string.h>

static gboolean adopt(char *const *argv, Suite *suite)
{
    guint script = regex_finds("(^|/)python[0-9.]*$", argv[0]) ? 1 : 0;
    return argv[script] != NULL && arguments_name_program(argv[script], "manage.py") &&
           g_strcmp0(argv[script + 1], "test") == 0 &&
           !arguments_have(argv, "--testrunner", "--testrunner") &&
           arguments_adopt(argv, script + 2, script + 2, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    char **words = python_default_program(job, "django-admin", error);
    if (words == NULL)
        return NULL;
    char **module = words + g_strv_length(words) - 2; /* "-m MODULE" */
    g_free(module[0]);
    g_free(module[1]);
    module[0] = g_strdup("manage.py");
    module[1] = g_strdup("test");
    return words;
}

static void add_words(const RunnerJob *job, Step *step, const char *folder,
                      gboolean listing G_GNUC_UNUSED)
{
    step_set_env(step, "PROCTOR_LINK", folder);
    step_add(step, "--testrunner=proctor_django.Runner", NULL);
    step_add_all(step, job->args);
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    return python_link_plan(job, selection, add_words, steps, error);
}

static const char how_to_install[] = "install Django where this project's Python finds it: "
                                     "python3 -m pip install django (Debian: python3-django)";

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (python_link_read(job, step, evidence) == PYTHON_NOT_BEGUN && evidence->log_tail != NULL &&
        (strstr(evidence->log_tail, "No module named 'django'") != NULL ||
         strstr(evidence->log_tail, "Couldn't import Django") != NULL)) {
        findings_add(evidence->findings, FINDING_NOT_STARTED, how_to_install,
                     "Django is not installed for %s", job->program[0]);
        evidence->ending_explained = TRUE;
    }
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    return python_link_list(job, paths, add_words, interpret, cases, error);
}

static const char *const caches[] = {"__pycache__", NULL};

const Runner runner_django = {
    .name = "django",
    .stop_early = (const char *const[]){"--failfast", NULL},
    .summary = "Django's manage.py test",
    .how_to_install = how_to_install,
    .caches = caches,
    .stacks = &python_stacks,
    .selects_names = TRUE,
    .detect = python_detect_django,
    .adopt = adopt,
    .default_program = default_program,
    .list = list,
    .plan = plan,
    .can_select = python_can_select,
    .collector = &python_collector,
    .interpret = interpret,
};
