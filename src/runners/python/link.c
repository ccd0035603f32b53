/* Neither tool's own report has exact names, or survives an early exit. So a module of proctor's
 * runs in the test process, reads request.json, and appends to events.jsonl (see link_events.h). */
#include "runners/python/python.h"

#include "base/regex.h"
#include "embedded/runners/python/loader.py.h"
#include "embedded/runners/python/proctor_django.py.h"
#include "embedded/runners/python/proctor_link.py.h"
#include "embedded/runners/python/proctor_pytest.py.h"
#include "embedded/runners/python/proctor_unittest.py.h"
#include "runners/arguments.h"
#include "runners/link_events.h"
#include "runners/link_request.h"
#include "tree/path.h"

#include <string.h>

enum {
    STATUS_TESTS_FAILED = 1,
    STATUS_NO_TESTS = 5,
};

#define NO_MODULE "ModuleNotFoundError: No module named '"

static const LinkModule modules[] = {
    {"proctor_django.py", embedded_loader_py},
    {"proctor_django-code.txt", embedded_proctor_django_py},
    {"proctor_link.py", embedded_loader_py},
    {"proctor_link-code.txt", embedded_proctor_link_py},
    {"proctor_pytest.py", embedded_loader_py},
    {"proctor_pytest-code.txt", embedded_proctor_pytest_py},
    {"proctor_unittest.py", embedded_loader_py},
    {"proctor_unittest-code.txt", embedded_proctor_unittest_py},
    {NULL},
};

gboolean python_can_select(RunnerJob *job, const Selection *selection)
{
    (void)job;
    return selection->filter == NULL;
}

/* PYTHONPATH cannot quote its separator, so a folder above the project must not bring one. */
char *python_search_path_entry(const char *folder, const char *cwd)
{
    if (strchr(folder, G_SEARCHPATH_SEPARATOR) == NULL)
        return g_strdup(folder);
    GString *entry = g_string_new(NULL);
    g_autofree char *above = g_strdup(cwd);
    while (path_below(above, folder) == NULL && g_path_skip_root(above)[0] != '\0') {
        g_autofree char *left = above;
        above = g_path_get_dirname(left);
        g_string_append(entry, "../");
    }
    const char *rest = path_below(above, folder);
    return g_string_free(
        rest != NULL ? g_string_append(entry, rest) : g_string_assign(entry, folder), FALSE);
}

static Step *new_step(RunnerJob *job, const Selection *selection, PythonWords add_words,
                      gboolean listing, GError **error)
{
    g_autoptr(Step) step = runner_job_step(job);
    if (!link_request_write(job, step, selection, listing, error))
        return NULL;
    g_autofree char *home = link_modules_write(job, step, "python", modules, error);
    if (home == NULL)
        return NULL;
    const char *users = runner_job_getenv(job, "PYTHONPATH");
    g_autofree char *entry = python_search_path_entry(home, job->cwd);
    g_autofree char *path = users != NULL && *users != '\0'
                                ? g_strjoin(G_SEARCHPATH_SEPARATOR_S, users, entry, NULL)
                                : g_strdup(entry);
    step_set_env(step, "PYTHONPATH", path);
    python_activate(job, step);
    add_words(job, step, step->data, listing);
    return g_steal_pointer(&step);
}

gboolean python_link_plan(RunnerJob *job, const Selection *selection, PythonWords add_words,
                          GPtrArray *steps, GError **error)
{
    Step *step = new_step(job, selection, add_words, FALSE, error);
    if (step != NULL)
        g_ptr_array_add(steps, step);
    return step != NULL;
}

static void explain_early_end(const RunnerJob *job, const char *folder, StepEvidence *evidence)
{
    Report *report = evidence->report;
    gboolean overran = FALSE;
    g_autofree char *stacks = python_read_stacks(folder, job->root, &overran);
    if (overran && report->unfinished->len == 1) {
        TestCase *stuck = report_add_case(report, report->unfinished->pdata[0], CASE_FAILED);
        stuck->message = report_text(report, "it ignored the case-timeout, so Python was ended");
        stuck->detail = report_text(report, stacks);
        g_ptr_array_set_size(report->unfinished, 0);
        evidence->ending_explained = TRUE;
    } else if (stacks != NULL) {
        char *tail =
            g_strjoin("\n", evidence->log_tail != NULL ? evidence->log_tail : "", stacks, NULL);
        g_free(evidence->log_tail);
        evidence->log_tail = tail;
    }
    report_set_defect(report, "Python ended before %s had finished", job->suite->runner);
}

/* uv makes the environment before it starts Python, and its errors are never translated. */
static void explain_failed_launcher(const RunnerJob *job, StepEvidence *evidence)
{
    if (evidence->ending != ENDING_EXITED || evidence->code == 0 || evidence->log_tail == NULL ||
        !arguments_name_program(job->program[0], "uv") ||
        !regex_finds("(?m)^(error: |  × )", evidence->log_tail))
        return;
    evidence->ending = ENDING_NOT_STARTED;
    evidence->why_not_started = g_strdup("uv could not prepare the project's environment");
    evidence->next_step = g_strdup("make `uv sync --frozen` succeed, or activate an environment");
}

static gboolean is_in_src(const RunnerJob *job, const char *module)
{
    g_autofree char *package = g_build_filename(job->cwd, "src", module, NULL);
    g_autofree char *file = g_strconcat(package, ".py", NULL);
    return g_file_test(package, G_FILE_TEST_IS_DIR) || g_file_test(file, G_FILE_TEST_IS_REGULAR);
}

void python_explain_missing_project(const RunnerJob *job, StepEvidence *evidence)
{
    GPtrArray *errors = evidence->report->errors;
    g_autofree char *missing = NULL;
    for (guint i = errors->len; i-- > 0;) {
        const char *start = strstr(errors->pdata[i], NO_MODULE);
        if (start == NULL)
            continue;
        start += strlen(NO_MODULE);
        g_autofree char *module = g_strndup(start, strcspn(start, "'"));
        if (module[0] == '\0' || strchr(module, '.') != NULL || !is_in_src(job, module))
            continue;
        g_free(missing);
        missing = g_steal_pointer(&module);
        g_ptr_array_remove_index(errors, i);
    }
    if (missing != NULL)
        findings_add(evidence->findings, FINDING_NOT_STARTED,
                     "install the project, with `python3 -m pip install -e .`, or set "
                     "PYTHONPATH=src",
                     "%s does not find the project's own module '%s', which is in src/",
                     job->program[0], missing);
}

PythonProgress python_link_read(const RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    const char *folder = step->data;
    Report *report = evidence->report;
    LinkProgress log = link_events_read(step->held_file, job->root, evidence);
    PythonProgress progress = log.ended   ? PYTHON_ENDED
                              : log.begun ? PYTHON_BEGUN
                                          : PYTHON_NOT_BEGUN;

    if (progress == PYTHON_NOT_BEGUN) {
        evidence->report_missing = step_exited_with(evidence, 0);
        explain_failed_launcher(job, evidence);
    } else if (progress == PYTHON_BEGUN) {
        explain_early_end(job, folder, evidence);
    } else if (step_exited_with(evidence, STATUS_TESTS_FAILED)) {
        evidence->ending_explained = report->errors->len > 0 || report_counts(report).failed > 0;
    } else if (step_exited_with(evidence, STATUS_NO_TESTS)) {
        evidence->ending_explained = report_counts(report).passed == 0;
    }
    return progress;
}

gboolean python_link_list(RunnerJob *job, char *const *paths, PythonWords add_words,
                          void (*interpret)(RunnerJob *, const Step *, StepEvidence *),
                          Report *cases, GError **error)
{
    g_autoptr(Step) step = new_step(job, &(Selection){.paths = paths}, add_words, TRUE, error);
    if (step == NULL)
        return FALSE;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    interpret(job, step, evidence);
    Report *report = evidence->report;
    gboolean clean = step_exited_with(evidence, 0) || evidence->ending_explained;
    if (clean && !evidence->report_missing && report->errors->len == 0 && report->defect == NULL &&
        evidence->findings->len == 0) {
        report_absorb(cases, report);
        return TRUE;
    }
    g_array_set_size(report->cases, 0);
    runner_job_give_up(job, g_steal_pointer(&evidence));
    return FALSE;
}
