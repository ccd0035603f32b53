/* Gradle. Its daemon runs the tests, so proctor.gradle works for proctor in there. */
#include "runners/jvm/jvm.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "embedded/runners/jvm/proctor.gradle.h"
#include "results/draft.h"
#include "results/format.h"
#include "runners/arguments.h"
#include "runners/jvm/coverage.h"
#include "runners/jvm/listing.h"
#include "runners/link_events.h"
#include "runners/picking.h"
#include "tree/contains.h"

#include <string.h>

static const char valued[] =
    "-p --project-dir -x --exclude-task -I --init-script -g --gradle-user-home -b --build-file -c "
    "--settings-file -P --project-prop -D --system-prop --tests --console --warning-mode "
    "--max-workers --include-build --project-cache-dir --priority";

static const char testing_tasks[] = "{,*:}{test*,*Test,*Tests,check,build}";
static const char other_tasks[] = "{,*:}{*Classes,assemble*,compile*,*Report,*Jar}";

typedef struct {
    char *folder;
    gint64 case_limit_us;
    GHashTable *asked; /* NULL: all tests. */
} Run;

static void run_free(gpointer data)
{
    Run *run = data;
    g_free(run->folder);
    g_clear_pointer(&run->asked, g_hash_table_unref);
    g_free(run);
}

static gboolean is_testing_task(const Argument *argument)
{
    return argument->name_length == 0 && glob_match(testing_tasks, argument->value) &&
           !glob_match(other_tasks, argument->value);
}

static gboolean names_tests(char *const *words)
{
    for (Argument arg = arguments_begin(words, valued); arguments_next(&arg);) {
        if (is_testing_task(&arg))
            return TRUE;
    }
    return FALSE;
}

static gboolean detect(const ProjectFolder *folder, GPtrArray *suites)
{
    static const char *const marks[] = {"settings.gradle", "settings.gradle.kts", "build.gradle",
                                        "build.gradle.kts"};
    /* Flutter and React Native drive that build themselves. */
    if (glob_match("**/android", folder->path) &&
        (tree_has_file(folder->absolute, "../pubspec.yaml") ||
         tree_has_file(folder->absolute, "../package.json")))
        return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_hash_table_contains(folder->entries, marks[i]))
            return jvm_detect(folder, "gradle", suites);
    }
    return FALSE;
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    return glob_match("gradle{,w}{,.bat}", name) && names_tests(argv + 1) &&
           !arguments_have(argv, valued, "-m --dry-run -t --continuous -h --help --test-dry-run") &&
           arguments_adopt(argv, 1, 1, suite);
}

static char **default_program(const RunnerJob *job, GError **error G_GNUC_UNUSED)
{
    return jvm_program(job, "gradlew", "gradle");
}

static gboolean put_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* Gradle keeps the compiled script by its content, so a new copy for each step costs nothing. */
static Step *gradle_step(const RunnerJob *job, const char *folder, gboolean only_tests,
                         GError **error)
{
    if (!put_file(folder, "proctor.gradle", embedded_proctor_gradle, error))
        return NULL;
    Step *step = runner_job_step(job);
    g_autofree char *script = g_build_filename(folder, "proctor.gradle", NULL);
    step_add(step, "--init-script", script, NULL);
    step_add_printf(step, "-Dproctor.folder=%s", folder);
    if (!arguments_have(job->args, valued, "--console"))
        step_add(step, "--console=plain", NULL);
    if (!text_is(job->path, job->cwd) && g_file_test(job->path, G_FILE_TEST_IS_DIR))
        step_add(step, "--project-dir", job->path, NULL);
    /* Before the arguments, which may have options for it, such as --tests. */
    if (!names_tests(job->args))
        step_add(step, "test", NULL);
    for (Argument arg = arguments_begin(job->args, valued); arguments_next(&arg);) {
        if (!only_tests || is_testing_task(&arg) ||
            (arg.name_length > 0 && !argument_is(&arg, "--tests")))
            argument_add_to(&arg, step);
    }
    /* A daemon that outlives a private workspace, or was there before it, sees other files. */
    if (runner_job_is_isolated(job))
        step_add(step, "--no-daemon", NULL);
    step->keep_output = TRUE;
    return step;
}

/* What follows each "What went wrong", after the compilers' own errors. */
static GPtrArray *failures_in(const char *output)
{
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = g_strsplit(output != NULL ? output : "", "* What went wrong:\n", -1);
    for (guint i = 1; parts[0] != NULL && parts[i] != NULL; i++) {
        const char *end = strstr(parts[i], "\n* Try:");
        g_ptr_array_add(failures,
                        g_strchomp(g_strndup(parts[i], end != NULL ? (gsize)(end - parts[i])
                                                                   : strlen(parts[i]))));
    }
    return failures;
}

static char *with_compiler_errors(const char *failure, const char *output)
{
    enum {
        MOST_BYTES = 4000
    };
    GString *text = g_string_new(failure);
    g_autoptr(GRegex) error = regex_new("^(e: .*|\\S.*:\\d+: error: .*)$", G_REGEX_MULTILINE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(error, output, 0, &match);
         g_match_info_matches(match) && text->len < MOST_BYTES; g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 1);
        if (strstr(text->str, line) == NULL)
            g_string_append_printf(text, "\n%s", line);
    }
    return g_string_free(text, FALSE);
}

/* Returns the exit status of a test JVM that Gradle complains of, or else 0. */
static int explain_failures(StepEvidence *evidence)
{
    g_autoptr(GPtrArray) failures = failures_in(evidence->output);
    int status = 0;
    if (failures->len == 0 && evidence->report->cases->len == 0)
        jvm_explain_build(evidence, evidence->log_tail);
    for (guint i = 0; i < failures->len; i++) {
        const char *failure = failures->pdata[i];
        const char *exit = strstr(failure, "non-zero exit value ");
        g_autofree char *words = with_compiler_errors(failure, evidence->output);
        if (exit != NULL && strstr(failure, "Gradle Test Executor") != NULL)
            status = (int)g_ascii_strtoll(exit + strlen("non-zero exit value "), NULL, 10);
        else if (strstr(failure, "No tests found for given includes") != NULL ||
                 strstr(failure, "did not discover any tests") != NULL)
            findings_add(evidence->findings, FINDING_NO_TESTS, "look at Gradle's words below",
                         "a test task found no tests")
                ->detail = g_steal_pointer(&words);
        else if (strstr(failure, "There were failing tests") == NULL)
            jvm_explain_build(evidence, words);
        evidence->ending_explained |= evidence->findings->len > 0;
    }
    return status;
}

static void explain_build(StepEvidence *evidence)
{
    explain_failures(evidence);
}

static gboolean make_listing(RunnerJob *job, Report *cases)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_autoptr(GError) error = NULL;
    g_autoptr(Step) step = gradle_step(job, folder, TRUE, &error);
    if (step == NULL || !put_file(folder, "class-folders.txt", "", &error)) {
        StepEvidence *evidence = step_evidence_new();
        findings_add_error(evidence->findings, FINDING_NOT_STARTED, error);
        runner_job_give_up(job, evidence);
        return FALSE;
    }
    if (!jvm_compile(job, step, explain_build))
        return FALSE;
    g_autofree char *path = g_build_filename(folder, "class-folders.txt", NULL);
    g_autoptr(TextSource) source = text_open(path, NULL);
    g_autoptr(JvmClasses) classes = jvm_classes_new();
    for (TextLine line; source != NULL && text_next_line(source, &line);) {
        g_auto(GStrv) pair = g_strsplit(line.text, "\t", 2);
        if (g_strv_length(pair) == 2)
            jvm_classes_add(classes, job, pair[0], pair[1]);
    }
    jvm_classes_list(classes, NULL, NULL, cases);
    return TRUE;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases,
                     GError **error G_GNUC_UNUSED)
{
    return jvm_list(job, make_listing, paths, cases);
}

static gboolean write_patterns(const RunnerJob *job, const GPtrArray *names, const char *folder,
                               GError **error)
{
    g_autoptr(GPtrArray) choices = jvm_choose(job, names);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < choices->len; i++) {
        const JvmChoice *choice = choices->pdata[i];
        if (choice->methods == NULL)
            g_string_append_printf(text, "%s\n", choice->name);
        for (guint m = 0; choice->methods != NULL && m < choice->methods->len; m++)
            g_string_append_printf(text, "%s.%s\n", choice->name,
                                   (char *)choice->methods->pdata[m]);
    }
    return put_file(folder, "patterns.txt", text->str, error);
}

static gint64 overdue(const Step *step)
{
    const Run *run = step->data;
    return tree_has_file(run->folder, "overdue") ? run->case_limit_us : 0;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    g_autofree char *folder = runner_job_new_folder(job);
    g_autoptr(GPtrArray) names = jvm_chosen_names(selection);
    g_autoptr(Step) step = gradle_step(job, folder, FALSE, error);
    if (step == NULL || (names != NULL && !write_patterns(job, names, folder, error)))
        return FALSE;
    if (!arguments_have(job->args, valued, "--continue --no-continue"))
        step_add(step, "--continue", NULL);
    if (job->shuffle_seed != 0)
        step_add_printf(step, "-Dproctor.seed=%u", job->shuffle_seed);
    Run *run = g_new(Run, 1);
    *run = (Run){g_steal_pointer(&folder), job->attached ? 0 : job->suite->case_timeout_us,
                 names != NULL ? picking_name_set(names) : NULL};
    step->data = run;
    step->data_free = run_free;
    if (run->case_limit_us > 0) {
        step_add_printf(step, "-Dproctor.caseLimitMs=%" G_GINT64_FORMAT,
                        MAX(run->case_limit_us / 1000, 1));
        step->overdue = overdue;
    }
    g_ptr_array_add(steps, g_steal_pointer(&step));
    return TRUE;
}

/* The first call also makes the request, which no signal to the client could deliver. */
static gboolean stacks_are_pending(const Step *step)
{
    const Run *run = step->data;
    if (!tree_has_file(run->folder, "events.jsonl"))
        return FALSE;
    if (!tree_has_file(run->folder, "stacks-wanted"))
        return put_file(run->folder, "stacks-wanted", "", NULL);
    return !tree_has_file(run->folder, "stacks-printed");
}

static void show_hung_stack(StepEvidence *evidence)
{
    const GPtrArray *unfinished = evidence->report->unfinished;
    if (unfinished->len == 0)
        return;
    const char *name = unfinished->pdata[0];
    g_autofree char *class = g_strndup(name, jvm_class_length(name));
    g_autofree char *method = NULL;
    char *stack = jvm_find_stack(evidence->output, class, &method);
    if (stack != NULL) {
        g_free(evidence->log_tail);
        evidence->log_tail = stack;
    }
}

static void interpret(RunnerJob *job, const Step *step, StepEvidence *evidence)
{
    const Run *run = step->data;
    g_autofree char *events = g_build_filename(run->folder, "events.jsonl", NULL);
    link_events_read(events, job->root, evidence);
    jvm_tidy_report(evidence->report, run->asked);
    if (evidence->ending != ENDING_EXITED) {
        show_hung_stack(evidence);
        return;
    }
    int status = evidence->code != 0 ? explain_failures(evidence) : 0;
    if (status != 0 || tree_has_file(run->folder, "died"))
        jvm_explain_death(evidence, status, NULL);
}

const Runner runner_gradle = {
    .name = "gradle",
    .summary = "The test tasks of a Gradle build",
    .how_to_install = "install Gradle, or add its wrapper to the project",
    .keys = RUNNER_KEY_CASE_TIMEOUT,
    .build_servers =
        (const OsProcessPattern[]){
            {"java", "GradleDaemon"},
            {"java", "KotlinCompileDaemon"},
            {NULL, NULL},
        },
    .caches = (const char *const[]){"{.gradle,.kotlin}",
                                    "build/{classes,generated,kotlin,libs,reports,resources,"
                                    "test-results,tmp,jacoco}",
                                    NULL},
    .stacks = &(const StackRequest){.who = {"java", "GradleWorkerMain"},
                                    .request = OS_REQUEST_QUIT,
                                    .are_pending = stacks_are_pending},
    .selects_names = TRUE,
    .detect = detect,
    .adopt = adopt,
    .validate = jvm_validate,
    .default_program = default_program,
    .list = list,
    .plan = plan,
    .can_select = jvm_can_select,
    .collector = &gradle_collector,
    .interpret = interpret,
};
