#include "engine/suite_run.h"

#include "base/diag.h"
#include "base/escape.h"
#include "engine/collection.h"
#include "engine/log_scan.h"
#include "os/file.h"
#include "os/path.h"
#include "runners/collector.h"
#include "runners/job_setup.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    LONGEST_VARIABLE = 32000 /* On Windows. */
};

static void append_word(GString *command, const char *word)
{
    g_string_append_c(command, ' ');
    escape_shell(command, word);
}

static char *rerun_command(const Settings *settings, const Suite *suite)
{
    if (suite->typed != NULL)
        return g_strconcat("proctor run ", suite->typed, NULL);
    GString *command = g_string_new("proctor run");
    if (settings->file != NULL && !g_str_has_suffix(settings->file, "/proctor.yaml")) {
        append_word(command, "--config");
        append_word(command, settings->file);
    }
    append_word(command, suite->name);
    for (char **param = suite->param_choices; param != NULL && *param != NULL; param++) {
        append_word(command, "-p");
        append_word(command, *param);
    }
    return g_string_free(command, FALSE);
}

static SuiteResult *result_for(const Engine *engine, const PlannedSuite *planned)
{
    const Suite *suite = planned->suite;
    SuiteResult *result = suite_result_new(suite->id);
    result->name = g_strdup(suite->name);
    result->params = g_strdup(suite->params != NULL ? suite->params : "");
    result->lane = g_strdup(suite->lane != NULL ? suite->lane->name : "default");
    result->runner = g_strdup(suite->runner);
    result->framework = g_strdup(suite->framework);
    result->rerun = rerun_command(engine->run.settings, suite);
    result->selects_cases = planned->runner->selects_names || planned->runner->can_select != NULL ||
                            suite->filter_by == FILTER_BY_SOURCE ||
                            suite_only_checks_artifacts(suite);
    result->splits = plan_can_split(planned);
    result->supporting = !planned->chosen;
    result->memory_warn_bytes = suite->memory.warn_bytes;
    result->memory_fail_bytes = suite->memory.fail_bytes;
    result->memory_figure = suite->memory.figure;
    return result;
}

SuiteRun *suite_run_new(Engine *engine, const PlannedSuite *planned, const RunnerServices *services)
{
    const RunOptions *options = engine->run.options;
    SuiteRun *run = g_new0(SuiteRun, 1);
    run->engine = engine;
    run->planned = planned;
    run->paths = planned->paths;
    run->result = run->attempt = result_for(engine, planned);
    run->job = (RunnerJob){
        .suite = planned->suite,
        .root = engine->run.settings->root,
        .real_root = engine->run.settings->root,
        .state_folder = engine->state_folder,
        .jobs_asked = options->jobs,
        .build_jobs = options->jobs > 0 ? options->jobs : options->share,
        .no_build = options->no_build,
        .attached = options->attach,
        .shuffle_seed = options->shuffle_seed,
        .services = services,
        .memo = engine->builds,
    };
    run->collection = collection_new(planned->suite, options);
    run->job.collects = run->collection != NULL && planned->runner->collector != NULL &&
                        planned->suite->coverage.from == NULL;
    run->retries = options->retries >= 0 ? (guint)options->retries : planned->suite->retries;
    if (!options->attach)
        run->limit_us = options->timeout_us > 0 ? options->timeout_us : planned->suite->timeout_us;
    return run;
}

GPtrArray *suite_runs_new(Engine *engine, const RunnerServices *services)
{
    const Plan *plan = engine->run.plan;
    GPtrArray *runs = g_ptr_array_new_full(plan->suites->len, (GDestroyNotify)suite_run_free);
    for (guint i = 0; i < plan->suites->len; i++)
        g_ptr_array_add(runs, suite_run_new(engine, plan_suite(plan, i), services));
    return runs;
}

void suite_run_free(SuiteRun *run)
{
    collection_free(run->collection);
    if (run->job.state_free != NULL)
        run->job.state_free(run->job.state);
    if (run->private_folder != NULL)
        os_remove_tree(run->private_folder);
    g_free(run->private_folder);
    suite_result_free(run->result);
    filter_free(run->filter);
    filter_free(run->unavailable);
    g_free(run);
}

static void forget_preparation(SuiteRun *run)
{
    job_setup_clear(&run->job);
    g_clear_pointer(&run->env, g_strfreev);
    g_clear_pointer(&run->results_path, g_free);
    g_clear_pointer(&run->log_file, g_free);
    run->guarded.env = NULL;
}

static void set(SuiteRun *run, const char *name, const char *value)
{
    run->env = g_environ_setenv(run->env, name, value, TRUE);
}

static void set_number(SuiteRun *run, const char *name, guint number)
{
    char text[16];
    g_snprintf(text, sizeof text, "%u", number);
    set(run, name, text);
}

static gboolean make_environment(SuiteRun *run, GError **error)
{
    guint attempt = MAX(run->result->attempts, 1);
    g_autofree char *filter = run->filter != NULL ? filter_format(run->filter) : g_strdup("");
    run->results_path = attempt == 1 ? g_strconcat(run->folder, ".report", NULL)
                                     : g_strdup_printf("%s.%u.report", run->folder, attempt);
    run->env = g_strdupv(run->engine->run.env);
    set(run, "PROCTOR_RESULTS", run->results_path);
    set(run, "PROCTOR_OUT", run->out_folder);
    /* A runner passes names by its own means, however many there are. */
    gboolean is_too_long = run->is_named_from_source && run->job.suite->runner != NULL &&
                           strlen(filter) > LONGEST_VARIABLE;
    set(run, "PROCTOR_FILTER", is_too_long ? "" : filter);
    set_number(run, "PROCTOR_ATTEMPT", attempt);
    set_number(run, "PROCTOR_SLOT", run->slot->number);
    g_autofree char *coverage = run->collection != NULL && !run->job.collects
                                    ? g_strdup_printf("%s.%u.coverage", run->folder, attempt)
                                    : g_strdup("");
    set(run, "PROCTOR_COVERAGE", coverage);
    gboolean made = job_setup_environment(&run->job, &run->env, error);
    const Collector *collector = run->planned->runner->collector;
    if (made && run->job.collects && collector->set_environment != NULL) {
        collector->set_environment(&run->job, &run->env);
        run->job.env = (const char *const *)run->env;
    }
    run->guarded.env = run->job.env;
    return made;
}

static gboolean fill_job(SuiteRun *run, GError **error)
{
    RunnerJob *job = &run->job;
    return job_expand_path(job, job->suite->log, job->cwd, &run->log_file, error) &&
           job_setup_words(job, run->planned->runner, run->planned->runner_args, error);
}

gboolean suite_run_prepare(SuiteRun *run)
{
    forget_preparation(run);
    run->job.root = run->guarded.root;
    job_setup_folders(&run->job);
    GError *error = NULL;
    if (make_environment(run, &error) && fill_job(run, &error))
        return TRUE;
    if (diag_place(error) == NULL && run->job.suite->place != NULL)
        diag_at(&error, "%s", run->job.suite->place);
    return suite_run_give_up(run, error);
}

/* A slot keeps an empty folder from one suite to the next, so that most suites make none. */
static gboolean take_out_folder(SuiteRun *run)
{
    run->out_folder = g_steal_pointer(&run->slot->out_folder);
    if (run->out_folder != NULL)
        return TRUE;
    static gint serial;
    run->out_folder =
        g_strdup_printf("%s/.out-%d", run->engine->suites_folder, g_atomic_int_add(&serial, 1) + 1);
    if (g_mkdir(run->out_folder, 0777) == 0 || g_mkdir_with_parents(run->out_folder, 0777) == 0)
        return TRUE;
    GError *error = NULL;
    diag_set_errno(&error, errno, "cannot make a folder in the bundle");
    diag_next(&error, "free some space, and keep the tests away from .proctor");
    return suite_run_give_up(run, error);
}

static gboolean take_private_folders(SuiteRun *run)
{
    GError *error = NULL;
    if (run->private_folder == NULL)
        run->private_folder = g_dir_make_tmp("proctor-XXXXXX", &error);
    if (run->private_folder == NULL) {
        diag_next(&error, "set %s to a folder that can be written",
                  os_is_windows() ? "TEMP" : "TMPDIR");
        return suite_run_give_up(run, error);
    }
    g_free(run->folder);
    run->folder = g_build_filename(run->private_folder, "suite", NULL);
    run->out_folder = g_build_filename(run->private_folder, "out", NULL);
    g_mkdir(run->out_folder, 0777);
    return TRUE;
}

gboolean suite_run_open(SuiteRun *run, Slot *slot)
{
    Engine *engine = run->engine;
    g_autofree char *name = escape_file_name(run->result->id);
    run->slot = slot;
    run->folder = g_build_filename(engine->suites_folder, name, NULL);
    run->log_patterns = log_scan_compile(run->job.suite->fail_on_log);
    gboolean has_out_folder =
        run->job.suite->keep_output ? take_out_folder(run) : take_private_folders(run);
    run->guarded = (GuardedSuite){
        .run = &engine->run,
        .planned = run->planned,
        .result = run->result,
        .out_folder = run->out_folder,
        .root = g_strdup(engine->run.settings->root),
    };
    suite_run_start_clock(run);
    return has_out_folder && suite_run_prepare(run);
}

static bool note_entry(const char *name, OsFileKind kind, void *found)
{
    (void)name;
    (void)kind;
    *(gboolean *)found = TRUE;
    return false;
}

static void keep_out_folder(SuiteRun *run)
{
    gboolean has_entries = FALSE;
    if (os_folder_list(run->out_folder, note_entry, &has_entries) == 0 && !has_entries) {
        run->slot->out_folder = g_steal_pointer(&run->out_folder);
        return;
    }
    secrets_mask_files(run->engine->secrets, run->out_folder);
    g_autofree char *kept = g_build_filename(run->folder, "out", NULL);
    g_mkdir(run->folder, 0777);
    /* If it cannot move, it stays in the bundle under the name that it has. */
    g_rename(run->out_folder, kept);
    g_clear_pointer(&run->out_folder, g_free);
}

void suite_run_close(SuiteRun *run)
{
    if (run->has_folder)
        secrets_mask_files(run->engine->secrets, run->folder);
    if (run->job.suite->keep_output)
        keep_out_folder(run);
    g_clear_pointer(&run->out_folder, g_free);
    forget_preparation(run);
    run->job.root = run->engine->run.settings->root;
    g_clear_pointer(&run->guarded.root, g_free);
    g_clear_pointer(&run->folder, g_free);
    g_clear_pointer(&run->log_patterns, g_ptr_array_unref);
    run->slot = NULL;
}

void suite_run_start_clock(SuiteRun *run)
{
    run->deadline_us = run->limit_us > 0 ? engine_clock(run->engine) + run->limit_us : G_MAXINT64;
}

gboolean suite_run_is_late(SuiteRun *run)
{
    return engine_clock(run->engine) >= run->deadline_us;
}

char *suite_run_new_folder(SuiteRun *run, const char *prefix)
{
    g_mutex_lock(&run->engine->lock);
    guint number = ++run->folders_made;
    run->has_folder = TRUE;
    g_mutex_unlock(&run->engine->lock);
    char *folder = g_strdup_printf("%s/%s%u", run->folder, prefix, number);
    /* A failure shows when the first file is written there. */
    g_mkdir_with_parents(folder, 0777);
    return folder;
}

void suite_run_note(SuiteRun *run, const char *text)
{
    g_mutex_lock(&run->engine->lock);
    if (!g_ptr_array_find_with_equal_func(run->result->notes, text, g_str_equal, NULL))
        g_ptr_array_add(run->result->notes, g_strdup(text));
    g_mutex_unlock(&run->engine->lock);
}

gboolean suite_run_give_up(SuiteRun *run, GError *error)
{
    if (error != NULL) {
        findings_add_error(run->attempt->findings, FINDING_NOT_STARTED, error);
        g_error_free(error);
    }
    return FALSE;
}
