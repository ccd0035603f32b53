/* The unity runner: the Unity Test Framework, in an editor in batch mode. */
#include "runners/runner.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "runners/arguments.h"
#include "runners/job_setup.h"
#include "runners/picking.h"
#include "runners/unity/coverage.h"
#include "runners/unity/filter.h"
#include "runners/unity/project.h"

#include <string.h>

enum {
    STATUS_TESTS_FAILED = 2,
    STATUS_RUN_ERROR = 3,
    STATUS_NO_SUCH_PLATFORM = 4,
    MOST_COMPILE_ERRORS = 30,
};

/* Unity's options are whole words with one dash, in any letter case. */
static char *const *find_option(char *const *words, const char *name)
{
    for (; words != NULL && *words != NULL; words++) {
        if (g_ascii_strcasecmp(*words, name) == 0)
            return words;
    }
    return NULL;
}

static const char *option_value(char *const *words, const char *name)
{
    char *const *option = find_option(words, name);
    return option != NULL && option[1] != NULL && option[1][0] != '-' ? option[1] : NULL;
}

static gboolean check_arguments(char *const *words, GError **error)
{
    static const char *const refused[][2] = {
        {"-nographics", "tests that draw or mount a panel then fail for no fault of their own"},
        {"-quit", "the editor then exits before any test has run"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (find_option(words, refused[i][0]) != NULL) {
            diag_set(error, "Unity must not be given %s: %s", refused[i][0], refused[i][1]);
            return diag_next(error, "remove it%s",
                             i == 0 ? "; where there is no display, start it with xvfb-run" : "");
        }
    }
    return TRUE;
}

static gboolean validate(const Suite *suite, const char *root G_GNUC_UNUSED, GError **error)
{
    return check_arguments(suite->program, error) && check_arguments(suite->args, error);
}

static gboolean adopt(char *const *argv, Suite *suite)
{
    if (!arguments_name_program(argv[0], "Unity") || find_option(argv, "-runTests") == NULL)
        return FALSE;
    return arguments_adopt(argv, 1, 1, suite);
}

/* The user's own arguments, but for those that editor_step() gives again. */
static void add_user_arguments(char *const *words, Step *step)
{
    static char *const valued[] = {"-projectPath", "-testPlatform", "-testResults", "-logFile",
                                   NULL};
    static char *const plain[] = {"-runTests", "-batchmode", NULL};
    for (; *words != NULL; words++) {
        if (find_option(valued, *words) != NULL)
            words += words[1] != NULL && (words[1][0] != '-' || words[1][1] == '\0');
        else if (find_option(plain, *words) == NULL)
            step_add(step, *words, NULL);
    }
}

static char *place_for(const RunnerJob *job, const char *option, const char *base,
                       const char *folder, const char *name)
{
    const char *own = option_value(job->args, option);
    return own != NULL && !g_str_has_prefix(own, "/dev/") ? g_canonicalize_filename(own, base)
                                                          : g_build_filename(folder, name, NULL);
}

static Step *editor_step(RunnerJob *job)
{
    Step *step = runner_job_step(job);
    const char *platform = option_value(job->args, "-testPlatform");
    platform = platform != NULL ? platform : job->suite->platform;
    g_autofree char *folder = runner_job_new_folder(job);
    g_autofree char *project = place_for(job, "-projectPath", job->cwd, job->path, NULL);
    g_autofree char *results = place_for(job, "-testResults", project, folder, "results.xml");
    step->log_file = place_for(job, "-logFile", job->cwd, folder, "editor.log");
    step->report_need = REPORT_REQUIRED;
    step->report_from = glob_escape(results);
    step->report_format = g_strdup("nunit3");
    step->alone = TRUE;
    step_add(step, "-runTests", "-batchmode", "-projectPath", project, "-testPlatform",
             platform != NULL ? platform : "EditMode", "-testResults", results, "-logFile",
             step->log_file, NULL);
    if (job->shuffle_seed != 0) {
        step_add(step, "-randomOrderSeed", NULL);
        step_add_printf(step, "%u", job->shuffle_seed % G_MAXINT32);
    }
    return step;
}

static gboolean can_select(RunnerJob *job, const Selection *selection)
{
    g_autoptr(Step) trial = step_new();
    if (selection->paths != NULL || !unity_add_filter(selection->filter, trial))
        return FALSE;
    /* Unity takes one list of each kind. */
    for (guint i = 0; i < trial->argv->len; i += 2) {
        if (find_option(job->args, trial->argv->pdata[i]) != NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    if (!check_arguments(job->args, error))
        return FALSE;
    g_autoptr(GPtrArray) batches =
        selection->names != NULL ? picking_batches(selection->names) : NULL;
    for (guint i = 0; i < (batches != NULL ? batches->len : 1); i++) {
        Step *step = editor_step(job);
        add_user_arguments(job->args, step);
        if (batches != NULL) {
            unity_add_names(batches->pdata[i], step);
        } else if (selection->filter != NULL) {
            unity_add_filter(selection->filter, step);
            step->data = filter_copy(selection->filter);
            step->data_free = (GDestroyNotify)filter_free;
        }
        g_ptr_array_add(steps, step);
    }
    return TRUE;
}

static void notice_refusal(const char *line, StepEvidence *evidence)
{
    static const char *const refusals[][3] = {
        {"another Unity instance is running", "another editor has the project open",
         "close that editor, and run again"},
        {"No valid Unity Editor license found", "the editor has no licence",
         "sign in to Unity Hub, or activate a licence on this machine"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(refusals); i++) {
        if (strstr(line, refusals[i][0]) != NULL && evidence->report->cases->len == 0 &&
            evidence->why_not_started == NULL) {
            evidence->ending = ENDING_NOT_STARTED;
            evidence->why_not_started = g_strdup(refusals[i][1]);
            evidence->next_step = g_strdup(refusals[i][2]);
        }
    }
}

/* Compile errors are in the log alone, each several times. Analyzers have codes of their own. */
static void review(StepEvidence *evidence, const char *log_file)
{
    g_autoptr(TextSource) log = log_file != NULL ? text_open(log_file, NULL) : NULL;
    g_autoptr(GRegex) error_line = regex_new("(^|: )error [A-Z][A-Za-z_]*[0-9]+\\b", 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    gboolean gave_up = FALSE;
    for (TextLine line; log != NULL && text_next_line(log, &line);) {
        const char *text = g_strstrip(line.text);
        gave_up |= strcmp(text, "Scripts have compiler errors.") == 0 ||
                   strcmp(text, "Scripts had compilation errors.") == 0;
        notice_refusal(text, evidence);
        if (strstr(text, "error ") != NULL && g_hash_table_size(seen) < MOST_COMPILE_ERRORS &&
            g_regex_match(error_line, text, 0, NULL) && g_hash_table_add(seen, g_strdup(text)))
            g_string_append_printf(errors, "%s%s", errors->len > 0 ? "\n" : ": ", text);
    }
    if (gave_up || errors->len > 0)
        report_add_error(evidence->report, "the scripts do not compile%s", errors->str);
}

static void drop_unselected(const Filter *filter, Report *report)
{
    guint kept = 0;
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        if (test->status == CASE_FAILED || filter_matches(filter, test))
            *report_case(report, kept++) = *test;
    }
    g_array_set_size(report->cases, kept);
}

static void interpret(RunnerJob *job G_GNUC_UNUSED, const Step *step, StepEvidence *evidence)
{
    if (evidence->ending == ENDING_NOT_STARTED)
        return;
    review(evidence, step->log_file);
    /* Some versions give this status for an inconclusive test, and some give 0. */
    if (step_exited_with(evidence, STATUS_TESTS_FAILED))
        evidence->ending_explained = report_counts(evidence->report).inconclusive > 0;
    if (step_exited_with(evidence, STATUS_RUN_ERROR))
        evidence->next_step =
            g_strdup("the run itself failed: look at the end of the editor's log");
    if (step_exited_with(evidence, STATUS_NO_SUCH_PLATFORM))
        evidence->next_step = g_strdup("set `platform` to EditMode, PlayMode, or a build target "
                                       "such as StandaloneOSX");
    drop_unselected(step->data, evidence->report);
}

static void needs_of_host(const Suite *suite, const char *root, HostNeeds *needs)
{
    const char *platform = option_value(suite->args, "-testPlatform");
    platform = platform != NULL ? platform : suite->platform;
    needs->is_alone = platform != NULL && g_ascii_strcasecmp(platform, "EditMode") != 0 &&
                      g_ascii_strcasecmp(platform, "PlayMode") != 0;
    RunnerJob job = {.suite = suite, .root = root};
    job_setup_folders(&job);
    job.args = g_strdupv(suite->args);
    g_autofree char *project = place_for(&job, "-projectPath", job.cwd, job.path, NULL);
    needs->project_lock = g_build_filename(project, "Temp", "UnityLockfile", NULL);
    job_setup_clear(&job);
}

/* They serve every editor on the machine, and outlive the one that started them. */
static const OsProcessPattern helpers[] = {
    {"Unity.Licensing.Client", NULL},
    {"dotnet", "VBCSCompiler.dll"},
    {"adb", NULL},
    {NULL},
};

const Runner runner_unity = {
    .name = "unity",
    .summary = "the Unity Test Framework: EditMode, PlayMode and player builds",
    .how_to_install =
        "install the project's editor with Unity Hub, or correct the suite's `program`",
    .keys = RUNNER_KEY_PLATFORM,
    .build_servers = helpers,
    .caches = (const char *const[]){"Library", "Temp", "Logs", "UserSettings", NULL},
    .selects_names = TRUE,
    .detect = unity_detect,
    .adopt = adopt,
    .validate = validate,
    .needs_of_host = needs_of_host,
    .default_program = unity_find_editor,
    .plan = plan,
    .can_select = can_select,
    .collector = &unity_collector,
    .interpret = interpret,
    .review = review,
};
