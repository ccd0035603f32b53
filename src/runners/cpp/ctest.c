/* CTest. proctor takes its list and runs the tests itself. Where the command line or the project
 * uses something that only CTest can do, CTest runs them, and its JUnit report is read. */
#include "base/diag.h"
#include "base/glob.h"
#include "runners/arguments.h"
#include "runners/cpp/build_folder.h"
#include "runners/cpp/coverage.h"
#include "runners/cpp/ctest_list.h"
#include "runners/cpp/gtest.h"
#include "runners/inherited.h"
#include "runners/picking.h"
#include "tree/contains.h"

#include <stdlib.h>
#include <string.h>

static const char valued[] =
    "--preset -C --build-config -j? --parallel? -O --output-log --output-junit -L --label-regex -R "
    "--tests-regex -E --exclude-regex -LE --label-exclude -FA --fixture-exclude-any -FS "
    "--fixture-exclude-setup -FC --fixture-exclude-cleanup -I --tests-information --repeat "
    "--repeat-until-fail --resource-spec-file --test-dir --timeout --test-timeout --stop-time "
    "--test-load --tests-from-file --exclude-from-file -D --dashboard -M --test-model -T "
    "--test-action -S --script --max-width --test-output-size-passed --test-output-size-failed "
    "--test-output-truncation --interactive-debug-mode --schedule-random-seed";

/* These would mix other text into the listing. */
static const char chatty_options[] = "-V --verbose -VV --extra-verbose --debug -Q --quiet -O "
                                     "--output-log --output-junit --progress";

/* With one of these, CTest runs the tests. */
static const char foreign_options[] =
    "--preset --repeat --repeat-until-fail --resource-spec-file --stop-time --stop-on-failure "
    "--test-load --output-junit -O --output-log -F --rerun-failed --schedule-random";

typedef struct {
    char *folder;
    char *configuration;
    Json *listing;
    GPtrArray *tests;
    gboolean delegates;
} Ctest;

static void ctest_free(gpointer data)
{
    Ctest *ctest = data;
    g_free(ctest->folder);
    g_free(ctest->configuration);
    g_clear_pointer(&ctest->tests, g_ptr_array_unref);
    json_free(ctest->listing);
    g_free(ctest);
}

static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    if (build_folder_system_of(folder) != &build_system_cmake)
        return FALSE;
    runner_add_suite(suites, "ctest", folder);
    return TRUE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    return arguments_name_program(argv[0], "ctest") &&
           !arguments_have(argv, valued,
                           "-N --show-only --print-labels --list-presets -D --dashboard -M "
                           "--test-model -T --test-action -S --script -SP --script-new-process "
                           "--build-and-test --version -h --help") &&
           arguments_adopt(argv, 1, 1, suite);
}

static char **default_program(const RunnerJob *job, GError **error)
{
    (void)job;
    (void)error;
    return g_strdupv((char *[]){"ctest", NULL});
}

static Step *ctest_step(const RunnerJob *job, const char *without)
{
    const Ctest *ctest = job->state;
    Step *step = runner_job_step(job);
    g_autofree char *dropped = g_strconcat("--test-dir ", without, NULL);
    arguments_add_except(job->args, valued, dropped, step);
    if (ctest->configuration != NULL)
        step_add(step, "-C", ctest->configuration, NULL);
    step->cwd = g_strdup(ctest->folder);
    inherited_remove(job, gtest_narrowing_variables, step);
    return step;
}

static gboolean import_tests(RunnerJob *job, GError **error)
{
    Ctest *ctest = job->state;
    g_autoptr(Step) step = ctest_step(job, chatty_options);
    step_add(step, "--show-only=json-v1", NULL);
    g_autofree char *answer = runner_job_query(job, step);
    if (answer == NULL)
        return FALSE;
    g_clear_pointer(&ctest->tests, g_ptr_array_unref);
    g_clear_pointer(&ctest->listing, json_free);
    /* Scripts that discover tests may print before the list. */
    const char *start = answer[0] == '{' ? answer : strstr(answer, "\n{");
    if (start != NULL) {
        ctest->listing = json_read_bytes(start, strlen(start), "CTest's list of tests", error);
        if (ctest->listing == NULL)
            return FALSE;
    }
    const char *timeout = arguments_value(job->args, valued, "--timeout");
    CtestDefaults defaults = {
        .env = job->env,
        .configuration = ctest->configuration,
        .timeout_us = timeout != NULL ? (gint64)(g_ascii_strtod(timeout, NULL) * 1e6) : 0,
    };
    ctest->tests = ctest_list_read(ctest->listing, &defaults);
    return TRUE;
}

/* A test program that is not part of "all" would be missing, or worse, old. */
static gboolean make_excluded_programs(RunnerJob *job, GError **error)
{
    Ctest *ctest = job->state;
    g_autofree char *top = build_folder_around(&build_system_cmake, ctest->folder, job->root);
    g_autoptr(GHashTable) excluded = job->no_build ? NULL : cmake_excluded_targets(top);
    if (excluded == NULL)
        return TRUE;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < ctest->tests->len; i++) {
        const ImportedTest *test = ctest->tests->pdata[i];
        g_autofree char *target =
            g_path_get_basename(test->argv[0] != NULL ? test->argv[0] : test->name);
        /* The stand-in that test discovery registers for a program that it has not seen. */
        char *mark = strstr(target, "_NOT_BUILT");
        if (mark != NULL || (mark = strstr(target, ".exe")) != NULL)
            *mark = '\0';
        if (test->skip_reason == NULL && g_hash_table_remove(excluded, target))
            g_strv_builder_add(builder, target);
    }
    g_auto(GStrv) targets = g_strv_builder_end(builder);
    return targets[0] == NULL || (cmake_make_targets(job, top, ctest->configuration, targets) &&
                                  import_tests(job, error));
}

/* Only CTest knows which folder a preset means, so the tests are asked where they run. */
static gboolean build_preset(RunnerJob *job, GError **error)
{
    Ctest *ctest = job->state;
    ctest->folder = g_strdup(job->path);
    if (!import_tests(job, error))
        return FALSE;
    for (guint i = 0; i < ctest->tests->len; i++) {
        const ImportedTest *test = ctest->tests->pdata[i];
        const char *config = json_text(test->origin, "config");
        const char *const places[] = {test->argv[0], test->cwd};
        for (gsize p = 0; p < G_N_ELEMENTS(places); p++) {
            if (places[p] == NULL)
                continue;
            g_autofree char *top = build_folder_around(&build_system_cmake, places[p], job->root);
            if (top != NULL)
                return build_folder_make(job, &build_system_cmake, top, config) &&
                       import_tests(job, error);
        }
    }
    return TRUE;
}

static gboolean build_folder(RunnerJob *job, GError **error)
{
    Ctest *ctest = job->state;
    const char *asked = arguments_value(job->args, valued, "-C --build-config");
    const char *configuration = asked != NULL ? asked : job->suite->configuration;
    const char *test_dir = arguments_value(job->args, valued, "--test-dir");
    g_autofree char *place =
        test_dir != NULL ? g_canonicalize_filename(test_dir, job->cwd) : g_strdup(job->path);
    ctest->folder = build_folder_prepare(job, &build_system_cmake, place, configuration, error);
    if (ctest->folder == NULL)
        return FALSE;
    g_autofree char *top = build_folder_around(&build_system_cmake, ctest->folder, job->root);
    ctest->configuration = cmake_configuration(top, configuration);
    if (!import_tests(job, error))
        return FALSE;
    g_autofree char *option = ctest->tests->len == 0 ? cmake_tests_switch(top) : NULL;
    if (option != NULL)
        runner_job_note(job, "CTest has no test, and %s is off: try `cmake -D%s=ON %s`", option,
                        option, top);
    return make_excluded_programs(job, error);
}

/* The option or property for which CTest must run the tests itself, or NULL. */
static const char *reason_to_delegate(const RunnerJob *job)
{
    const Ctest *ctest = job->state;
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        if (argument_is(&arg, foreign_options))
            return arg.words[0];
    }
    g_autofree char *custom = g_build_filename(ctest->folder, "CTestCustom.cmake", NULL);
    if (tree_file_contains(custom, "CTEST_CUSTOM_PRE_TEST") ||
        tree_file_contains(custom, "CTEST_CUSTOM_POST_TEST"))
        return "CTestCustom.cmake";
    return ctest_list_foreign_property(ctest->tests);
}

/* CTest runs one test at a time unless it is told otherwise. */
static guint own_width(const RunnerJob *job)
{
    const char *level = runner_job_getenv(job, "CTEST_PARALLEL_LEVEL");
    if (arguments_have(job->args, valued, "-j --parallel"))
        level = arguments_value(job->args, valued, "-j --parallel");
    else if (level == NULL)
        return 1;
    return level != NULL && g_ascii_isdigit(level[0]) ? (guint)strtoul(level, NULL, 10) : 0;
}

static gboolean build(RunnerJob *job, GError **error)
{
    Ctest *ctest = g_new0(Ctest, 1);
    job->state = ctest;
    job->state_free = ctest_free;
    inherited_note(job, gtest_narrowing_variables);
    if (!(arguments_have(job->args, valued, "--preset") ? build_preset : build_folder)(job, error))
        return FALSE;
    const char *reason = reason_to_delegate(job);
    ctest->delegates = reason != NULL;
    if (ctest->delegates)
        runner_job_note(job, "CTest ran the tests itself, because of %s", reason);
    job->width = ctest->delegates ? 1 : job->jobs_asked != 0 ? 0 : own_width(job);
    return TRUE;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    (void)error;
    imported_list(job, ((const Ctest *)job->state)->tests, paths, cases);
    return TRUE;
}

static Step *delegated_step(RunnerJob *job, const GPtrArray *names)
{
    const Ctest *ctest = job->state;
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *own = g_build_filename(folder, "ctest.xml", NULL);
    const char *asked = arguments_value(job->args, valued, "--output-junit");
    g_autofree char *xml = g_canonicalize_filename(asked != NULL ? asked : own, ctest->folder);
    Step *step = ctest_step(job, names != NULL ? "--output-junit -R --tests-regex -I -U --union"
                                               : "--output-junit");
    step_add(step, "--output-junit", xml, NULL);
    step->report_need = REPORT_REQUIRED;
    step->report_format = g_strdup("junit");
    step->report_from = glob_escape(xml);
    if (job->jobs_asked != 0)
        step_add_printf(step, "-j%u", job->jobs_asked);
    if (job->shuffle_seed != 0)
        step_add(step, "--schedule-random", NULL);
    if (job->suite->case_timeout_us != 0) {
        step_add(step, "--timeout", NULL);
        step_add_printf(step, "%u", (guint)((job->suite->case_timeout_us + 999999) / 1000000));
    }
    if (names != NULL) {
        g_autofree char *pattern = picking_name_pattern(names);
        step_add(step, "-R", pattern, NULL);
    }
    return step;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    const Ctest *ctest = job->state;
    if (!ctest->delegates)
        return imported_plan(job, ctest->tests, selection->names, steps, error);
    if (selection->names == NULL) {
        if (ctest->tests->len > 0)
            g_ptr_array_add(steps, delegated_step(job, NULL));
        return TRUE;
    }
    g_autoptr(GPtrArray) batches = picking_batches(selection->names);
    for (guint i = 0; i < batches->len; i++)
        g_ptr_array_add(steps, delegated_step(job, batches->pdata[i]));
    return TRUE;
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    if (!((const Ctest *)job->state)->delegates)
        imported_interpret(job, step, evidence, ctest_list_rule);
}

const Runner runner_ctest = {
    .name = "ctest",
    .summary = "The tests of a CMake project",
    .how_to_install = "install CMake (Debian: apt install cmake)",
    .keys = RUNNER_KEY_CONFIGURATION | RUNNER_KEY_CASE_TIMEOUT,
    .build_servers = build_folder_servers,
    .caches = (const char *const[]){"Testing/Temporary/**", NULL},
    .selects_names = TRUE,
    .built_apart = TRUE,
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
