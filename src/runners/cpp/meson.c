/* Meson. proctor takes the list that `meson test` would run, and runs the tests itself. */
#include "runners/cpp/meson.h"

#include "base/json.h"
#include "embedded/runners/cpp/meson_tests.py.h"
#include "runners/arguments.h"
#include "runners/cpp/build_folder.h"
#include "runners/cpp/coverage.h"
#include "runners/cpp/gtest.h"
#include "runners/inherited.h"

#include <string.h>

enum {
    STATUS_SKIP = 77,
    STATUS_HARD_ERROR = 99,
};

static const char valued[] = "-C --maxfail --repeat --gdb-path --wrapper --suite --no-suite "
                             "--logbase -j --num-processes -t --timeout-multiplier --setup "
                             "--test-args --max-lines --slice --exclude";

typedef struct {
    Json *listing;
    GPtrArray *tests;
} Meson;

static void meson_free(gpointer data)
{
    Meson *meson = data;
    g_ptr_array_unref(meson->tests);
    json_free(meson->listing);
    g_free(meson);
}

static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (build_folder_system_of(folder) != &build_system_meson)
        return FALSE;
    runner_add_suite(suites, "meson", folder);
    return TRUE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    return arguments_name_program(argv[0], "meson") && g_strcmp0(argv[1], "test") == 0 &&
           !arguments_have(argv, valued, "--list --gdb -i --interactive -h --help") &&
           arguments_adopt(argv, 1, 2, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    (void)job;
    (void)error;
    return g_strdupv((char *[]){"meson", NULL});
}

static void read_test(const Json *entry, const char *folder, ImportedTest *test)
{
    test->origin = entry;
    test->labels = json_texts(entry, "suites");
    test->fixture = g_strdup(test->labels[0]);
    test->argv = json_texts(entry, "command");
    if (test->argv[0] == NULL)
        test->skip_reason = "it is built for another machine, and there is no exe_wrapper";
    const char *workdir = json_text(entry, "workdir");
    test->cwd = g_strdup(workdir != NULL ? workdir : folder);
    test->env = json_texts(entry, "env");
    test->timeout_us = (gint64)(json_number(entry, "timeout", 0) * G_USEC_PER_SEC);
    test->alone = !json_is_true(entry, "parallel");
    test->protocol = json_text_is(entry, "protocol", "tap")    ? "tap"
                     : json_text_is(entry, "protocol", "rust") ? "libtest"
                                                               : NULL;
}

static gboolean import_tests(RunnerJob *job, const char *folder, GError **error)
{
    g_autofree char *script = g_build_filename(job->state_folder, "build", "meson_tests.py", NULL);
    g_autofree char *script_folder = g_path_get_dirname(script);
    g_mkdir_with_parents(script_folder, 0777);
    if (!g_file_set_contents_full(script, embedded_meson_tests_py, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0666, error))
        return FALSE;
    g_autoptr(Step) step = runner_job_step(job);
    step_add(step, "runpython", script, "-C", folder, NULL);
    arguments_add_except(job->args, valued, "-C", step);
    inherited_remove(job, gtest_narrowing_variables, step);
    g_autofree char *answer = runner_job_query(job, step);
    Json *listing = answer != NULL
                        ? json_read_bytes(answer, strlen(answer), "Meson's list of tests", error)
                        : NULL;
    if (listing == NULL)
        return FALSE;

    Meson *meson = g_new0(Meson, 1);
    *meson = (Meson){listing, imported_tests_new()};
    job->state = meson;
    job->state_free = meson_free;
    job->width = job->jobs_asked != 0 ? 0 : (guint)json_integer(listing, "width", 0);
    const Json *entries = json_member(listing, "tests");
    for (gsize i = 0; i < json_length(entries); i++) {
        const Json *entry = json_item(entries, i);
        read_test(entry, folder, imported_tests_add(meson->tests, json_text(entry, "name")));
    }
    return TRUE;
}

static gboolean build(RunnerJob *job, GError **error)
{
    inherited_note(job, gtest_narrowing_variables);
    job->no_build |= arguments_have(job->args, valued, "--no-rebuild");
    const char *asked = arguments_value(job->args, valued, "-C");
    g_autofree char *place =
        asked != NULL ? g_canonicalize_filename(asked, job->cwd) : g_strdup(job->path);
    g_autofree char *folder =
        build_folder_prepare(job, &build_system_meson, place, job->suite->configuration, error);
    return folder != NULL && import_tests(job, folder, error);
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    imported_list(job, ((const Meson *)job->state)->tests, paths, cases);
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    return imported_plan(job, ((const Meson *)job->state)->tests, selection->names, steps, error);
}

static char *describe_ending(const StepEvidence *evidence)
{
    if (evidence->ending == ENDING_SIGNALLED)
        return g_strdup_printf("was ended by %s", os_signal_name(evidence->code));
    return g_strdup_printf("exited with status %d", evidence->code);
}

/* The subtests decide. Sets `*is_error` for a failure that should_fail does not excuse. */
static CaseStatus judge_subtests(const StepEvidence *evidence, gboolean *is_error, char **why)
{
    Report *report = evidence->report;
    const TestCase *failure = NULL;
    gboolean executed = FALSE;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *subtest = report_case(report, i);
        if (failure == NULL && subtest->status == CASE_FAILED)
            failure = subtest;
        executed |= subtest->status != CASE_SKIPPED || subtest->expected_failure;
    }
    *is_error = report->errors->len > 0 || !step_exited_with(evidence, 0);
    if (failure != NULL)
        *why = g_strdup_printf("a subtest failed: %s", failure->name);
    else if (report->errors->len > 0)
        *why = g_strdup(report->errors->pdata[0]);
    else if (*is_error)
        *why = describe_ending(evidence);
    if (*why != NULL)
        return CASE_FAILED;
    /* To Meson, a program that prints nothing has skipped. */
    if (evidence->output == NULL || evidence->output[0] == '\0')
        report->defect = NULL;
    *why = executed ? NULL : g_strdup("it ran no subtest");
    return executed ? CASE_PASSED : CASE_SKIPPED;
}

static CaseStatus judge_status(const ImportedTest *test, const StepEvidence *evidence,
                               gboolean *is_error, char **why)
{
    if (step_exited_with(evidence, (int)json_integer(test->origin, "status", 0)))
        return CASE_PASSED;
    *why = describe_ending(evidence);
    *is_error = step_exited_with(evidence, STATUS_HARD_ERROR);
    return step_exited_with(evidence, STATUS_SKIP) ? CASE_SKIPPED : CASE_FAILED;
}

CaseStatus meson_rule(const ImportedTest *test, StepEvidence *evidence, char **why)
{
    gboolean is_error = FALSE;
    CaseStatus status = test->protocol != NULL ? judge_subtests(evidence, &is_error, why)
                                               : judge_status(test, evidence, &is_error, why);
    /* A Rust test program always exits with an error when a test fails. */
    is_error &= g_strcmp0(test->protocol, "libtest") != 0;
    if (!json_is_true(test->origin, "should_fail") || status == CASE_SKIPPED || is_error)
        return status;
    g_free(*why);
    *why = status == CASE_PASSED ? g_strdup("it passed, but it is marked should_fail") : NULL;
    evidence->report->defect = NULL;
    return status == CASE_PASSED ? CASE_FAILED : CASE_PASSED;
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    imported_interpret(job, step, evidence, meson_rule);
}

const Runner runner_meson = {
    .name = "meson",
    .summary = "The tests of a Meson project",
    .how_to_install = "install Meson and Ninja (Debian: apt install meson)",
    .keys = RUNNER_KEY_CONFIGURATION | RUNNER_KEY_CASE_TIMEOUT,
    .build_servers = build_folder_servers,
    .caches = (const char *const[]){"subprojects/.wraplock", "subprojects/packagecache/**", NULL},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .validate = imported_validate,
    .default_program = default_program,
    .build = build,
    .list = list,
    .plan = plan,
    .collector = &imported_collector,
    .interpret = interpret,
};
