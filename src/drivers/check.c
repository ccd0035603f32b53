#include "drivers/check.h"

#include "base/diag.h"
#include "base/vars.h"
#include "config/detect.h"
#include "drivers/inventory.h"
#include "host/conflicts.h"
#include "model/artifact.h"
#include "model/metric.h"
#include "os/program.h"
#include "runners/job_setup.h"
#include "store/layout.h"
#include "verdict/wording.h"
#include "witness/due.h"
#include "witness/unrun.h"

#include <string.h>

enum {
    PROBE_MS = 20000
};

/* The shell runs these itself. */
static const char *const shell_words[] = {
    ".",    "alias", "builtin",  "case",   "cd",      "command", "declare",  "echo",
    "eval", "exec",  "exit",     "export", "false",   "for",     "function", "hash",
    "if",   "kill",  "let",      "local",  "mapfile", "popd",    "printf",   "pushd",
    "pwd",  "read",  "readonly", "set",    "shift",   "shopt",   "source",   "test",
    "time", "trap",  "true",     "type",   "ulimit",  "umask",   "unset",    "until",
    "wait", "while", "typeset",  "coproc", "select",  NULL};

typedef struct {
    CheckResult *result;
    GHashTable *said;  /* The causes so far. */
    GHashTable *found; /* Each program that is there, with the folders it was looked for in. */
    char **env;

    /* Of the suite at hand. */
    RunnerJob job;
    gboolean is_optional; /* A plain `proctor run` does not start it. */
    gboolean is_prepared; /* Something runs before it, which may create files. */
} Checker;

static void remark_free(gpointer data)
{
    CheckRemark *remark = data;
    g_free(remark->suite);
    g_error_free(remark->error);
    g_free(remark);
}

static void add_remark(GPtrArray *remarks, const char *suite, GError *error)
{
    CheckRemark *remark = g_new(CheckRemark, 1);
    *remark = (CheckRemark){g_strdup(suite), error};
    g_ptr_array_add(remarks, remark);
}

/* Takes `error`. */
static void report(Checker *checker, gboolean may_appear, GError *error)
{
    const Suite *suite = checker->job.suite;
    gboolean is_note = checker->is_optional || (may_appear && checker->is_prepared);
    if (!g_hash_table_add(checker->said, g_strdup_printf("%d%s", is_note, error->message))) {
        g_error_free(error);
        return;
    }
    if (diag_place(error) == NULL && suite->place != NULL)
        diag_at(&error, "%s", suite->place);
    add_remark(is_note ? checker->result->notes : checker->result->problems, suite->id, error);
}

static gboolean check_exists(Checker *checker, const char *key, const char *written,
                             const char *absolute)
{
    if (written == NULL || g_file_test(absolute, G_FILE_TEST_EXISTS))
        return TRUE;
    GError *error = NULL;
    diag_set(&error, "the %s '%s' does not exist", key, written);
    diag_next(&error, "write it from the project root, %s", checker->job.root);
    report(checker, TRUE, error);
    return FALSE;
}

static void check_program(Checker *checker, const char *name, const char *how_to_install)
{
    const RunnerJob *job = &checker->job;
    g_autofree char *key = g_strjoin("\n", name, job->cwd, runner_job_getenv(job, "PATH"), NULL);
    if (g_hash_table_contains(checker->found, key))
        return;
    g_autofree char *program = runner_job_find_program(job, name);
    if (program != NULL) {
        g_hash_table_add(checker->found, g_steal_pointer(&key));
        return;
    }
    gboolean is_path = strchr(name, '/') != NULL;
    g_autofree char *file = g_canonicalize_filename(name, job->cwd);
    gboolean is_there = g_file_test(file, G_FILE_TEST_IS_REGULAR);
    GError *error = NULL;
    if (!is_path) {
        diag_set(&error, "the program '%s' is not on PATH", name);
        if (is_there)
            diag_next(&error, "for the one in the working folder, write ./%s", name);
        else
            diag_next(&error, "%s",
                      how_to_install != NULL ? how_to_install : "install it, or correct its name");
    } else if (is_there) {
        diag_set(&error, "the program '%s' is not executable", name);
        diag_next(&error, "run chmod +x on it, or put its interpreter before it");
    } else {
        diag_set(&error, "the program '%s' does not exist", name);
        diag_next(&error, "build it first, or write its path from %s", job->cwd);
    }
    /* A suite with a PATH of its own may have its build's folder there. */
    report(checker, is_path || g_strcmp0(runner_job_getenv(job, "PATH"), g_getenv("PATH")) != 0,
           error);
}

static void ignore_output(bool is_stderr, const char *bytes, size_t length, void *data)
{
    (void)is_stderr;
    (void)bytes;
    (void)length;
    (void)data;
}

static void check_module(Checker *checker, const Runner *runner)
{
    const RunnerJob *job = &checker->job;
    const char *const *words = runner->probe != NULL ? runner->probe(job) : NULL;
    g_autofree char *program = words != NULL ? runner_job_find_program(job, job->program[0]) : NULL;
    if (program == NULL)
        return;
    g_autofree char *own_env = job->suite->env != NULL ? g_strjoinv("\n", job->suite->env) : NULL;
    if (!g_hash_table_add(checker->found,
                          g_strjoin("\n", runner->name, "in", program,
                                    checker->is_optional || checker->is_prepared ? "later" : "now",
                                    own_env, NULL)))
        return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    OsProgram probe = {(const char *const *)argv, (const char *const *)job->env,
                       .timeout_ms = PROBE_MS, .on_output = ignore_output};
    int status = 0;
    if (os_program_run(&probe, &status) != 0 || status != 1)
        return;
    GError *error = NULL;
    diag_set(&error, "%s is not installed for %s", runner->name, program);
    diag_next(&error, "%s", runner->how_to_install);
    report(checker, TRUE, error);
}

/* The program that shell text starts with, where that is plain to see. */
static char *first_program(const char *text)
{
    text += strspn(text, " \t\n");
    gsize length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./-");
    if (length == 0 || strchr(" \t\n;", text[length]) == NULL ||
        text[length + strspn(text + length, " \t")] == '(')
        return NULL;
    g_autofree char *word = g_strndup(text, length);
    return g_strv_contains(shell_words, word) ? NULL : g_steal_pointer(&word);
}

static void check_command(Checker *checker, const Command *command)
{
    if (command->argv == NULL) {
        g_autofree char *name = command->shell != NULL ? first_program(command->shell) : NULL;
        if (name != NULL)
            check_program(checker, name, NULL);
        return;
    }
    GError *error = NULL;
    g_auto(GStrv) words = vars_expand_all(command->argv, checker->job.env, &error);
    if (words != NULL)
        check_program(checker, words[0], NULL);
    else
        report(checker, FALSE, error);
}

static void check_variables(Checker *checker, const char *text)
{
    GError *error = NULL;
    g_autofree char *expanded = text != NULL ? vars_expand(text, checker->job.env, &error) : NULL;
    if (error != NULL)
        report(checker, FALSE, error);
}

static void check_artifacts(Checker *checker, const GPtrArray *artifacts)
{
    for (guint i = 0; artifacts != NULL && i < artifacts->len; i++) {
        GError *error = NULL;
        artifact_free(artifact_expand(artifacts->pdata[i], checker->job.env, &error));
        if (error != NULL)
            report(checker, FALSE, error);
    }
}

static void check_job(Checker *checker, char ***env)
{
    RunnerJob *job = &checker->job;
    const Suite *suite = job->suite;
    const Runner *runner = runner_find(suite->runner, NULL);
    GError *error = NULL;
    job_setup_folders(job);
    if ((suite->each == NULL && !check_exists(checker, "path", suite->path, job->path)) ||
        !check_exists(checker, "working folder", suite->cwd, job->cwd))
        return;
    if (!job_setup_environment(job, env, &error) || !job_setup_words(job, runner, NULL, &error)) {
        report(checker, FALSE, error);
        return;
    }
    if (job->program != NULL && job->program[0] != NULL) {
        check_program(checker, job->program[0], runner->how_to_install);
        check_module(checker, runner);
    }
    check_command(checker, &suite->setup);
    check_command(checker, &suite->run);
    check_command(checker, &suite->teardown);
    check_variables(checker, suite->results.from);
    check_variables(checker, suite->coverage.from);
    check_variables(checker, suite->log);
    for (char **name = suite->locks; name != NULL && *name != NULL; name++)
        check_variables(checker, *name);
    if (suite->conflicts != NULL)
        conflicts_free(conflicts_new(suite->conflicts, job->env, &error));
    if (error != NULL)
        report(checker, FALSE, error);
    check_variables(checker, suite->metrics != NULL ? suite->metrics->from : NULL);
    check_artifacts(checker, suite->artifacts);
}

static void check_suite(Checker *checker, const Suite *suite, gboolean after_build)
{
    checker->job.suite = suite;
    checker->is_optional = suite->unready != NULL || suite_lacks_variables(suite) ||
                           (suite->lane != NULL && suite->lane->opt_in);
    checker->is_prepared = after_build || command_is_set(&suite->setup) || suite->needs != NULL;
    if (suite->unready != NULL) {
        report(checker, FALSE, g_error_copy(suite->unready));
    } else if (suite->origin == SUITE_EMPTY_EACH) {
        GError *error = NULL;
        diag_set(&error, "'%s' matches nothing", suite->each);
        diag_next(&error, "write the glob from the project root, %s", checker->job.root);
        checker->is_prepared = after_build;
        report(checker, TRUE, error);
    } else {
        g_auto(GStrv) env = g_strdupv(checker->env);
        check_job(checker, &env);
        job_setup_clear(&checker->job);
    }
}

static void check_build(Checker *checker, const Settings *settings)
{
    g_autoptr(Suite) stand_in = suite_new("(build)");
    stand_in->run =
        (Command){g_strdup(settings->build.run.shell), g_strdupv(settings->build.run.argv)};
    for (guint i = 0; i < settings->build.param_envs->len; i++) {
        g_strfreev(stand_in->param_env);
        stand_in->param_env = g_strdupv(settings->build.param_envs->pdata[i]);
        check_suite(checker, stand_in, FALSE);
    }
}

static void ignore_note(RunnerJob *job, const char *text)
{
    (void)job;
    (void)text;
}

/* With the variables that a run would add, though not their values. */
static char **environment_of_a_run(void)
{
    char **env = g_get_environ();
    for (const char *const *name = suite_run_variables; *name != NULL; name++)
        env = g_environ_setenv(env, *name, *name, TRUE);
    return env;
}

static void check_settings(CheckResult *result)
{
    static const RunnerServices services = {.note = ignore_note};
    const Settings *settings = result->settings;
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) env = environment_of_a_run();
    g_autofree char *state_folder = layout_path(settings->root, NULL);
    Checker checker = {
        result, said, found, env,
        .job = {.root = settings->root, .state_folder = state_folder, .services = &services}};
    gboolean builds = command_is_set(&settings->build.run);
    if (builds)
        check_build(&checker, settings);
    for (guint i = 0; i < settings->suites->len; i++)
        check_suite(&checker, settings->suites->pdata[i], builds);
}

static void take_inventory_remark(const char *suite, GError *error, gboolean is_doubtful,
                                  gpointer data)
{
    CheckResult *result = data;
    add_remark(is_doubtful ? result->notes : result->problems, suite, error);
}

/* C# outside a test project is linked into one, or is data; the inventory has the projects. */
static gboolean is_worth_a_note(const UnrunTest *entry)
{
    return test_is_certain(entry->test) &&
           (entry->suite != NULL || entry->test->language->id != LANGUAGE_CSHARP);
}

static void note_unrun_tests(CheckResult *result)
{
    static const char *const phrases[UNRUN_REASON_COUNT][2] = {
        [UNRUN_IN_NO_SUITE] = {"no suite runs", "add a suite for them, or use `exclude-projects`"},
        [UNRUN_FILTERED_OUT] = {"every suite's `filter` leaves out", "widen one of the filters"},
        [UNRUN_PASSED_OVER] = {"the recorded runs lack",
                               "run again; if they stay, find out why their tool passes over them"},
    };
    g_autoptr(Sources) sources = sources_new(result->settings);
    g_autofree char *state = layout_path(result->settings->root, LAYOUT_HISTORY);
    g_autoptr(History) history =
        g_file_test(state, G_FILE_TEST_EXISTS) ? history_load(result->settings->root, NULL) : NULL;
    g_autoptr(GArray) unrun = unrun_find(sources, history);
    for (UnrunReason reason = 0; reason < UNRUN_REASON_COUNT; reason++) {
        const SourceTest *first = NULL;
        guint count = 0;
        for (guint i = 0; phrases[reason][0] != NULL && i < unrun->len; i++) {
            const UnrunTest *entry = &g_array_index(unrun, UnrunTest, i);
            if (entry->reason == reason && is_worth_a_note(entry) && count++ == 0)
                first = entry->test;
        }
        if (first == NULL)
            continue;
        GError *error = NULL;
        diag_set(&error, "%s %u test%s in source, such as %s (%s:%u)", phrases[reason][0], count,
                 wording_plural(count), first->name, first->file, first->line);
        diag_next(&error, "%s; `proctor history --stale 7` lists them", phrases[reason][1]);
        add_remark(result->notes, NULL, error);
    }
}

CheckResult *check_project(const SettingsRequest *request)
{
    CheckResult *result = g_new0(CheckResult, 1);
    result->problems = g_ptr_array_new_with_free_func(remark_free);
    result->notes = g_ptr_array_new_with_free_func(remark_free);
    GError *error = NULL;
    result->settings = settings_load(request, &error);
    if (result->settings == NULL || !settings_detect(result->settings, &error)) {
        add_remark(result->problems, NULL, error);
        return result;
    }
    for (guint i = 0; i < result->settings->notes->len; i++) {
        diag_set(&error, "%s", (const char *)result->settings->notes->pdata[i]);
        add_remark(result->notes, NULL, g_steal_pointer(&error));
    }
    check_settings(result);
    inventory_check(result->settings, request, take_inventory_remark, result);
    if (result->problems->len == 0)
        note_unrun_tests(result);
    return result;
}

void check_add_problem(CheckResult *result, GError *error)
{
    add_remark(result->problems, NULL, error);
}

void check_result_free(CheckResult *result)
{
    if (result == NULL)
        return;
    settings_free(result->settings);
    g_ptr_array_unref(result->problems);
    g_ptr_array_unref(result->notes);
    g_free(result);
}
