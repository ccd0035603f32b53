/* The dotnet runner: NUnit, MSTest and xUnit, under VSTest or Microsoft.Testing.Platform. */
#include "runners/runner.h"

#include "base/diag.h"
#include "base/glob.h"
#include "runners/dotnet/build.h"
#include "runners/dotnet/coverage.h"
#include "runners/dotnet/evidence.h"
#include "runners/dotnet/find.h"
#include "runners/dotnet/mtp.h"
#include "runners/dotnet/names.h"
#include "runners/dotnet/projects.h"
#include "runners/dotnet/runsettings.h"
#include "runners/dotnet/stacks.h"
#include "runners/dotnet/vstest.h"
#include "runners/dotnet/worker.h"
#include "runners/picking.h"
#include "tree/path.h"

static gboolean validate(const Suite *suite, const char *root, GError **error)
{
    if (suite->path == NULL)
        return TRUE;
    g_autofree char *path = g_canonicalize_filename(suite->path, root);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || dotnet_is_project(path) ||
        dotnet_is_solution(path) || glob_match("*.{dll,exe}", path_name(path)))
        return TRUE;
    diag_set(error, "the dotnet runner cannot test %s", suite->path);
    return diag_next(error, "name a project, a solution, a folder with one, or a built .dll");
}

static char **default_program(const RunnerJob *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return g_strsplit("dotnet", " ", -1);
}

/* Not in `build`: the project's own build, or a suite that this one needs, may make the assembly.
 */
static gboolean inspect_modules(RunnerJob *job, GError **error)
{
    const DotnetSuite *suite = job->state;
    for (guint i = 0; i < suite->modules->len; i++) {
        if (!dotnet_module_inspect(suite->modules->pdata[i], job, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean adapter_applies_filters(const DotnetModule *module)
{
    return !module->uses_mtp || mtp_takes_vstest_options(module);
}

static gboolean can_select(RunnerJob *job, const Selection *selection)
{
    const DotnetSuite *suite = job->state;
    if (selection->paths != NULL || !inspect_modules(job, NULL))
        return FALSE;
    for (guint i = 0; i < suite->modules->len; i++) {
        const DotnetModule *module = suite->modules->pdata[i];
        gboolean picks_by_itself = module->uses_mtp && module->framework != DOTNET_NUNIT;
        if (!picks_by_itself && !dotnet_filter_translates(selection->filter, module->framework))
            return FALSE;
    }
    return TRUE;
}

static void remember_names(DotnetSession *session, const GPtrArray *names)
{
    session->names = picking_name_set(names);
    session->methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(session->methods, dotnet_method_of(names->pdata[i]));
}

static gboolean select_cases(const Suite *suite, const DotnetOptions *options,
                             const Selection *selection, DotnetSession *session, GError **error)
{
    const DotnetModule *module = session->module;
    g_autofree char *text = NULL;
    session->is_narrowed = selection->names != NULL || selection->filter != NULL;
    if (selection->names != NULL && module->framework == DOTNET_NUNIT &&
        suite->filter_by != FILTER_BY_SOURCE) {
        /* The names came from a run or a listing under the user's own filter and `Where`. */
        g_autofree char *where = dotnet_names_where(selection->names);
        runsettings_set(session->settings, "NUnit", "Where", where);
        return TRUE;
    }
    if (selection->names != NULL) {
        remember_names(session, selection->names);
        text = module->uses_mtp ? NULL : dotnet_names_text(selection->names, module->framework);
    } else if (selection->filter != NULL && adapter_applies_filters(module) &&
               dotnet_filter_translates(selection->filter, module->framework)) {
        text = dotnet_filter_text(selection->filter, module->framework);
    } else {
        session->filter = filter_copy(selection->filter);
    }
    if (adapter_applies_filters(module) || options->filter == NULL) {
        session->filter_text = dotnet_filter_texts_joined(options->filter, text);
        return TRUE;
    }
    Filter *own = filter_parse(options->filter, error);
    session->filter = filter_join(FILTER_AND, session->filter, own);
    return own != NULL;
}

static gboolean load_settings(const DotnetOptions *options, DotnetSession *session, GError **error)
{
    const DotnetModule *module = session->module;
    const char *of_project = dotnet_fact(module, "runsettings");
    if (options->runsettings != NULL) {
        session->settings_file = g_strdup(options->runsettings);
    } else if (of_project[0] != '\0' && !module->uses_mtp) {
        g_autofree char *folder = g_path_get_dirname(module->project);
        session->settings_file = dotnet_resolve(folder, of_project);
    }
    session->settings = runsettings_read(session->settings_file, error);
    if (session->settings != NULL && session->lists)
        runsettings_set(session->settings, "RunConfiguration", "CollectSourceInformation", "True");
    return session->settings != NULL;
}

static gint64 overdue(const Step *step)
{
    DotnetSession *session = step->data;
    /* Any limit will do for that, since dotnet_worker_explain() then replaces the ending. */
    if (session->worker.is_watched && dotnet_worker_is_lost(session))
        return 1;
    gboolean is_limited = session->case_limit_us > 0 && !session->through_console;
    return is_limited && session_is_overdue(session) ? session->case_limit_us : 0;
}

static void name_running(const Step *step, GPtrArray *names)
{
    session_name_running(step->data, names);
}

/* As `dotnet test` does, so that a program that the tests start finds the same runtime. */
static void name_the_runtime(const RunnerJob *job, const DotnetModule *module, Step *step)
{
    const char *root = dotnet_fact(module, "dotnet-root");
    g_autofree char *host = runner_job_find_program(job, job->program[0]);
    if (root[0] != '\0' && runner_job_getenv(job, "DOTNET_ROOT") == NULL)
        step_set_env(step, "DOTNET_ROOT", root);
    if (host != NULL && job->program[1] == NULL)
        step_set_env(step, "DOTNET_HOST_PATH", host);
}

/* A NULL `selection` lists. */
static Step *module_step(RunnerJob *job, const DotnetModule *module, const Selection *selection,
                         GError **error)
{
    const DotnetOptions *options = &((const DotnetSuite *)job->state)->options;
    g_autoptr(Step) step = runner_job_step(job);
    DotnetSession *session = session_new(module, runner_job_new_folder(job));
    step->label = g_strdup(module->label);
    step->data = session;
    step->data_free = (GDestroyNotify)session_free;
    step->name_running = name_running;
    session->lists = selection == NULL;
    if (!load_settings(options, session, error) ||
        !select_cases(job->suite, options, selection != NULL ? selection : &(Selection){0}, session,
                      error))
        return NULL;
    session->through_console = !module->uses_mtp && ((job->collects && !session->lists) ||
                                                     vstest_needs_console(job, session));
    session->case_limit_us = session->lists || job->attached ? 0 : job->suite->case_timeout_us;
    session->worker.is_watched = !job->attached && dotnet_has_worker(session);
    step->overdue = overdue;
    dotnet_ask_for_evidence(job, session, step);
    name_the_runtime(job, module, step);
    gboolean is_ready = module->uses_mtp ? mtp_prepare(job, session, step, error)
                                         : vstest_prepare(job, session, step, error);
    return is_ready ? g_steal_pointer(&step) : NULL;
}

static gboolean plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error)
{
    DotnetSuite *suite = job->state;
    /* They may name $PROCTOR_OUT, which was another folder during the build. */
    dotnet_options_clear(&suite->options);
    dotnet_options_read(job, &suite->options);
    if (!inspect_modules(job, error))
        return FALSE;
    for (guint i = 0; i < suite->modules->len; i++) {
        Step *step = module_step(job, suite->modules->pdata[i], selection, error);
        if (step == NULL)
            return FALSE;
        g_ptr_array_add(steps, step);
    }
    return TRUE;
}

static gboolean list(RunnerJob *job, char *const *paths, Report *cases, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    if (!plan(job, NULL, steps, error))
        return FALSE;
    for (guint i = 0; i < steps->len; i++) {
        g_autoptr(StepEvidence) evidence = runner_job_run(job, steps->pdata[i]);
        dotnet_interpret(job, steps->pdata[i], evidence);
        if (!step_exited_with(evidence, 0) || evidence->report->defect != NULL ||
            evidence->report->errors->len > 0 || evidence->findings->len > 0) {
            g_array_set_size(evidence->report->cases, 0);
            runner_job_give_up(job, g_steal_pointer(&evidence));
            return FALSE;
        }
        report_absorb(cases, evidence->report);
    }
    picking_keep_paths(job, paths, cases);
    return TRUE;
}

static gboolean stacks_are_pending(const Step *step)
{
    return dotnet_stacks_are_pending(((const DotnetSession *)step->data)->folder, step);
}

static const OsProcessPattern build_servers[] = {
    {"dotnet", "/nodemode:"},
    {"MSBuild", "/nodemode:"},
    {"dotnet", "VBCSCompiler.dll"},
    {"VBCSCompiler", NULL},
    {"VBCSCompiler.real", NULL},
    {"dotnet", "rzc.dll"},
    {NULL},
};

static gboolean follow_references(const RunnerJob *job, GPtrArray *paths)
{
    return dotnet_list_sources(job->path, paths);
}

const Runner runner_dotnet = {
    .name = "dotnet",
    .summary = "NUnit, MSTest and xUnit, under VSTest or Microsoft.Testing.Platform",
    .how_to_install = "install the .NET SDK from https://dotnet.microsoft.com/download",
    .keys = RUNNER_KEY_CONFIGURATION | RUNNER_KEY_FRAMEWORK | RUNNER_KEY_RUNSETTINGS |
            RUNNER_KEY_CASE_TIMEOUT,
    .build_servers = build_servers,
    .caches = (const char *const[]){"bin/{Debug,Release}/**", "obj", "TestResults", NULL},
    .stacks = &(const StackRequest){.request = OS_REQUEST_ABORT, .are_pending = stacks_are_pending},
    .graph =
        &(const ProjectGraph){follow_references, "*.{cs,fs,vb,csproj,fsproj,vbproj,razor,xaml}"},
    .selects_names = TRUE,
    .detect = dotnet_detect,
    .adopt = dotnet_adopt,
    .expand = dotnet_expand,
    .validate = validate,
    .default_program = default_program,
    .build = dotnet_build,
    .list = list,
    .plan = plan,
    .can_select = can_select,
    .collector = &dotnet_collector,
    .interpret = dotnet_interpret,
    .review = dotnet_review,
};
