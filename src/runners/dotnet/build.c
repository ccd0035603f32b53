#include "runners/dotnet/build.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/out_file.h"
#include "base/text.h"
#include "base/wsl_path.h"
#include "embedded/runners/dotnet/describe.targets.h"
#include "os/file.h"
#include "os/wsl.h"
#include "runners/dotnet/projects.h"
#include "runners/dotnet/stamp.h"
#include "tree/find.h"
#include "tree/path.h"

#include <errno.h>
#include <string.h>

/* The records of a folder count only once a whole build has written them. */
static const char WHOLE_MARK[] = "whole";

typedef struct {
    RunnerJob *job;
    DotnetSuite *suite;
    char *target;        /* The solution or project that is built. */
    GPtrArray *projects; /* Those of `target`. */
    GPtrArray *wanted;   /* Those of them that this suite runs. */
    char *configuration; /* NULL is the project's default. */
    char *hook;          /* The path of describe.targets. */
    char *records;
} Build;

static void build_clear(Build *build)
{
    g_free(build->target);
    g_clear_pointer(&build->projects, g_ptr_array_unref);
    g_clear_pointer(&build->wanted, g_ptr_array_unref);
    g_free(build->configuration);
    g_free(build->hook);
    g_free(build->records);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

static gboolean same_path(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static gboolean holds(GPtrArray *paths, const char *path)
{
    return paths != NULL && g_ptr_array_find_with_equal_func(paths, path, same_path, NULL);
}

/* A member of `each` is built with its solution: once for all members, and with the solution's own
 * mapping of configurations. */
static void find_solution_of(Build *build, const char *project)
{
    const RunnerJob *job = build->job;
    if (job->suite->each == NULL)
        return;
    g_autoptr(GPtrArray) matches = tree_find(job->root, job->suite->each);
    for (guint i = 0; i < matches->len && build->projects == NULL; i++) {
        g_autofree char *match = g_canonicalize_filename(matches->pdata[i], job->root);
        g_autoptr(GPtrArray) projects =
            dotnet_is_solution(match) ? dotnet_solution_projects(match, NULL) : NULL;
        if (holds(projects, project)) {
            build->target = g_steal_pointer(&match);
            build->projects = g_steal_pointer(&projects);
        }
    }
}

static gboolean choose_target(Build *build, const char *path, GError **error)
{
    if (dotnet_is_solution(path)) {
        build->target = g_strdup(path);
        build->projects = dotnet_solution_projects(path, error);
        build->wanted = build->projects != NULL ? g_ptr_array_ref(build->projects) : NULL;
        return build->projects != NULL;
    }
    build->wanted = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(build->wanted, g_strdup(path));
    find_solution_of(build, path);
    if (build->target == NULL) {
        build->target = g_strdup(path);
        build->projects = g_ptr_array_ref(build->wanted);
    }
    return TRUE;
}

/* `output` is [PLATFORM/]CONFIGURATION/..., or under artifacts/ "release_net8.0/...". */
static char *configuration_in(const char *output)
{
    if (glob_match("{x64,x86,arm64,ARM64,AnyCPU}/*/**", output))
        output = strchr(output, '/') + 1;
    if (glob_match("{debug,release}{,_*}/**", output))
        return g_strdup(output[0] == 'd' ? "Debug" : "Release");
    return g_strndup(output, strcspn(output, "/"));
}

static void find_newer_output(const char *folder, gint64 *newest, char **configuration)
{
    g_autoptr(GPtrArray) outputs = tree_find(folder, "*/**/*.{dll,exe}");
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *path = g_build_filename(folder, outputs->pdata[i], NULL);
        g_autofree char *parent = g_path_get_dirname(outputs->pdata[i]);
        g_autofree char *pattern = g_strconcat(parent, "/*.FileListAbsolute.txt", NULL);
        OsFileInfo info;
        if (os_file_info(path, TRUE, &info) != 0 || info.modified_ns <= *newest)
            continue;
        g_autoptr(GPtrArray) signs_of_a_build = tree_find(folder, pattern);
        if (signs_of_a_build->len > 0) {
            *newest = info.modified_ns;
            g_free(*configuration);
            *configuration = configuration_in(outputs->pdata[i]);
        }
    }
}

/* Of the newest compiler output among the projects that are built together. */
static char *last_configuration(const Build *build)
{
    gint64 newest = 0;
    char *configuration = NULL;
    for (guint i = 0; i < build->projects->len; i++) {
        const char *project = build->projects->pdata[i];
        const char *name = path_name(project);
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".csproj"));
        g_autofree char *own = g_canonicalize_filename("../obj", project);
        g_autofree char *shared = g_build_filename(build->job->root, "artifacts/obj", stem, NULL);
        find_newer_output(own, &newest, &configuration);
        find_newer_output(shared, &newest, &configuration);
    }
    /* A solution may give its projects configurations that it does not have itself. */
    g_autofree char *text = text_read_file(build->target, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (configuration != NULL && build->suite->solution != NULL && text != NULL &&
        !glob_match("{Debug,Release}", configuration)) {
        g_autofree char *in_sln = g_strconcat("\t", configuration, "|", NULL);
        g_autofree char *in_slnx = g_strconcat("Name=\"", configuration, "\"", NULL);
        if (strstr(text, in_sln) == NULL && strstr(text, in_slnx) == NULL)
            g_clear_pointer(&configuration, g_free);
    }
    /* What the environment names is MSBuild's default, and was meant. */
    if (runner_job_getenv(build->job, "Configuration") != NULL)
        g_clear_pointer(&configuration, g_free);
    return configuration;
}

static Step *msbuild_step(const Build *build)
{
    const DotnetOptions *options = &build->suite->options;
    Step *step = runner_job_step(build->job);
    step_add(step, "build", build->target, "--nologo", NULL);
    /* One build serves every member, so its folder must not depend on which comes first. */
    step->cwd = build->job->suite->cwd != NULL ? g_strdup(build->job->cwd)
                                               : g_path_get_dirname(build->target);
    if (g_strcmp0(build->configuration, "Debug") != 0 || options->configuration != NULL) {
        if (build->configuration != NULL)
            step_add(step, "--configuration", build->configuration, NULL);
    }
    if (options->framework != NULL && build->suite->solution == NULL)
        step_add(step, "--framework", options->framework, NULL);
    step_add_all(step, (char *const *)options->build_args->pdata);
    return step;
}

static void sum_text(GChecksum *sum, const char *text)
{
    text = text != NULL ? text : "";
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void sum_file(GChecksum *sum, const char *path)
{
    g_autofree char *text =
        path != NULL ? text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL) : NULL;
    sum_text(sum, text);
}

static char *evaluation_key(const Build *build)
{
    static const char *const variables[] = {"Configuration", "Platform", "DOTNET_ROOT",
                                            "RunSettingsFilePath", "CollectCoverage"};
    const RunnerJob *job = build->job;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(Step) step = msbuild_step(build);
    g_autofree char *sdk_choice = dotnet_find_above(step->cwd, "global.json");
    g_autofree char *more_arguments = dotnet_find_above(step->cwd, "Directory.Build.rsp");
    sum_text(sum, embedded_describe_targets);
    sum_file(sum, build->target);
    sum_file(sum, sdk_choice);
    sum_file(sum, more_arguments);
    for (guint i = 0; i < step->argv->len; i++)
        sum_text(sum, step->argv->pdata[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        sum_text(sum, runner_job_getenv(job, variables[i]));
    if (!dotnet_sum_evaluation(build->projects, job->env, sum))
        sum_text(sum, runner_job_getenv(job, "PROCTOR_RUN"));
    return g_strndup(g_checksum_get_string(sum), 20);
}

static void remove_old_records(const char *folder)
{
    g_autoptr(GPtrArray) names = tree_find(folder, "records-*");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        OsFileInfo info;
        if (os_file_info(path, FALSE, &info) == 0 &&
            info.modified_ns / 1000 < g_get_real_time() - 7 * G_TIME_SPAN_DAY)
            os_remove_tree(path);
    }
}

static gboolean prepare_records(Build *build, GError **error)
{
    g_autofree char *folder = g_build_filename(build->job->state_folder, "dotnet", NULL);
    g_autofree char *key = evaluation_key(build);
    build->hook = g_build_filename(folder, "describe.targets", NULL);
    build->records = g_strdup_printf("%s/records-%s", folder, key);
    if (!g_file_test(build->records, G_FILE_TEST_IS_DIR))
        remove_old_records(folder);
    if (g_mkdir_with_parents(build->records, 0777) != 0)
        return diag_set_errno(error, errno, "cannot create %s", build->records);
    /* A newer import would have every project compiled again. */
    g_autofree char *present = text_read_file(build->hook, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    return g_strcmp0(present, embedded_describe_targets) == 0 ||
           g_file_set_contents(build->hook, embedded_describe_targets, -1, error);
}

static char *msbuild_escape(const char *text)
{
    return g_uri_escape_string(text, " /\\:", TRUE);
}

/* As a variable, the hook yields to a project that imports something else in the same way. */
static gboolean compile(const Build *build)
{
    static const char variable[] = "CustomAfterMicrosoftCommonTargets";
    g_autoptr(Step) step = msbuild_step(build);
    g_autofree char *hook = msbuild_escape(build->hook);
    g_autofree char *records = msbuild_escape(build->records);
    if (build->suite->options.no_restore)
        step_add(step, "--no-restore", NULL);
    if (runner_job_getenv(build->job, variable) == NULL)
        step_set_env(step, variable, hook);
    step_set_env(step, "ProctorRecords", records);
    return runner_job_build(build->job, step);
}

static gboolean evaluate(const Build *build)
{
    g_autoptr(Step) step = msbuild_step(build);
    g_autofree char *hook = msbuild_escape(build->hook);
    g_autofree char *records = msbuild_escape(build->records);
    step_add(step, "--no-restore", "-t:ProctorDescribe", NULL);
    step_add_printf(step, "-p:CustomAfterMicrosoftCommonTargets=%s", hook);
    step_add_printf(step, "-p:CustomAfterMicrosoftCommonCrossTargetingTargets=%s", hook);
    step_set_env(step, "ProctorRecords", records);
    /* Not runner_job_build(), which does nothing under --no-build; this too runs once for all. */
    if (build->suite->options.no_build)
        return build->job->services->build(build->job, step);
    g_autofree char *answer = runner_job_query(build->job, step);
    return answer != NULL;
}

static GPtrArray *modules_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)dotnet_module_free);
}

static GPtrArray *read_records(const Build *build)
{
    GPtrArray *modules = modules_new();
    g_autoptr(GPtrArray) names = tree_find(build->records, "*.txt");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(build->records, names->pdata[i], NULL);
        DotnetModule *module = dotnet_module_read(path);
        if (module != NULL)
            g_ptr_array_add(modules, module);
    }
    return modules;
}

/* Packages decide what is a test project, so what was learnt before a restore is worth nothing. */
static gboolean describes_all_wanted(const Build *build, const GPtrArray *modules,
                                     gboolean is_fresh)
{
    for (guint i = 0; i < build->wanted->len; i++) {
        const char *project = build->wanted->pdata[i];
        gboolean is_described = FALSE;
        for (guint j = 0; j < modules->len; j++) {
            const DotnetModule *module = modules->pdata[j];
            is_described |=
                same_path(module->project, project) &&
                (is_fresh || dotnet_module_has_tests(module) || !dotnet_looks_like_tests(project));
        }
        if (!is_described)
            return FALSE;
    }
    return TRUE;
}

static gboolean compile_if_stale(const Build *build)
{
    RunnerJob *job = build->job;
    g_autofree char *stamp = g_build_filename(build->records, "stamp", NULL);
    /* Only the first member of a solution looks, and only it knows when the build began. */
    if (g_hash_table_contains(job->memo, stamp))
        return g_hash_table_lookup(job->memo, stamp) != NULL || compile(build);
    gboolean is_fresh = job->program[1] == NULL && dotnet_stamp_holds(stamp, job->root);
    g_hash_table_insert(job->memo, g_strdup(stamp), GINT_TO_POINTER(is_fresh));
    gint64 began_us = g_get_real_time();
    if (is_fresh || !compile(build))
        return is_fresh;
    g_autoptr(GPtrArray) modules = read_records(build);
    dotnet_stamp_write(stamp, job->root, modules, began_us);
    return TRUE;
}

static GPtrArray *build_and_describe(const Build *build)
{
    gboolean builds = !build->suite->options.no_build;
    g_autofree char *mark = g_build_filename(build->records, WHOLE_MARK, NULL);
    if (builds && !compile_if_stale(build))
        return NULL;
    gboolean was_whole = g_file_test(mark, G_FILE_TEST_EXISTS);
    GPtrArray *modules = read_records(build);
    if (!(builds || was_whole) || !describes_all_wanted(build, modules, builds)) {
        g_ptr_array_unref(modules);
        if (!evaluate(build))
            return NULL;
        modules = read_records(build);
    }
    if (!was_whole && modules->len > 0)
        out_file_put_whole(mark, "", 0, 0666, NULL);
    return modules;
}

/* `each` chose its members by a guess. The first of them also runs the projects that it missed. */
static void take_in_missed_projects(Build *build, const GPtrArray *modules)
{
    if (build->wanted == build->projects)
        return;
    g_autoptr(GPtrArray) members = dotnet_solution_tests(build->target, NULL);
    if (members == NULL || members->len == 0 || !holds(build->wanted, members->pdata[0]))
        return;
    for (guint i = 0; i < modules->len; i++) {
        const DotnetModule *module = modules->pdata[i];
        if (dotnet_module_has_tests(module) && holds(build->projects, module->project) &&
            !holds(members, module->project) && !holds(build->wanted, module->project)) {
            g_ptr_array_add(build->wanted, g_strdup(module->project));
            runner_job_note(build->job,
                            "also runs %s; to make that a suite of its own, give it "
                            "<IsTestProject>true</IsTestProject>",
                            path_name(module->project));
        }
    }
}

static gboolean explain_no_module(const Build *build, const DotnetModule *passed_over,
                                  GError **error)
{
    const char *name = path_name(build->job->path);
    const char *framework = build->suite->options.framework;
    SuiteOrigin origin = build->job->suite->origin;
    if (passed_over != NULL && dotnet_module_needs_system(passed_over) != NULL) {
        diag_set(error, "%s can be tested only on %s", name,
                 dotnet_module_needs_system(passed_over));
        return diag_next(error, "run it there, and leave it out here with --exclude-projects");
    }
    if (passed_over != NULL) {
        diag_set(error, "%s is not built for %s", name, framework);
        return diag_next(error, "set `framework` to one that it targets, such as %s",
                         dotnet_fact(passed_over, "framework"));
    }
    if ((origin == SUITE_MEMBER || origin == SUITE_DETECTED) && !build->suite->options.no_build) {
        runner_job_note(build->job, "not run: MSBuild does not build it as a test project");
        return TRUE;
    }
    diag_set(error, "%s holds no test project that has been restored", name);
    return diag_next(error, "build it; if it lacks the package, add it with: "
                            "dotnet add package Microsoft.NET.Test.Sdk");
}

static gboolean keep_runnable(const Build *build, GPtrArray *described, GError **error)
{
    GPtrArray *kept = build->suite->modules;
    const char *chosen = build->suite->options.framework;
    const DotnetModule *passed_over = NULL;
    for (guint i = 0; i < described->len; i++) {
        DotnetModule *module = described->pdata[i];
        const char *framework = dotnet_fact(module, "framework");
        const char *system = dotnet_module_needs_system(module);
        if (!holds(build->wanted, module->project) || !dotnet_module_has_tests(module))
            continue;
        if (chosen != NULL && !same_path(chosen, framework)) {
            passed_over = passed_over != NULL ? passed_over : module;
        } else if (system != NULL) {
            passed_over = module;
            runner_job_note(build->job, "not run: %s for %s, which needs %s",
                            path_name(module->project), framework, system);
        } else {
            g_ptr_array_add(kept, g_steal_pointer(&described->pdata[i]));
        }
    }
    for (guint i = 0; kept->len > 1 && i < kept->len; i++) {
        DotnetModule *module = kept->pdata[i];
        const char *framework = dotnet_fact(module, "framework");
        module->label = build->wanted->len == 1
                            ? g_strdup(framework)
                            : g_strdup_printf("%s (%s)", path_name(module->project), framework);
    }
    return kept->len > 0 || explain_no_module(build, passed_over, error);
}

static gboolean build_target(RunnerJob *job, const char *path, GError **error)
{
    g_auto(Build) build = {.job = job, .suite = job->state};
    if (!choose_target(&build, path, error))
        return FALSE;
    if (dotnet_is_solution(build.target))
        build.suite->solution = g_strdup(build.target);
    const char *configuration = build.suite->options.configuration;
    build.configuration =
        configuration != NULL ? g_strdup(configuration) : last_configuration(&build);
    if (!prepare_records(&build, error))
        return FALSE;
    g_autoptr(GPtrArray) described = build_and_describe(&build);
    if (described == NULL)
        return FALSE;
    take_in_missed_projects(&build, described);
    return keep_runnable(&build, described, error);
}

static void dotnet_suite_free(gpointer data)
{
    DotnetSuite *suite = data;
    dotnet_options_clear(&suite->options);
    g_free(suite->solution);
    g_ptr_array_unref(suite->modules);
    g_free(suite);
}

gboolean dotnet_build(RunnerJob *job, GError **error)
{
    DotnetSuite *suite = g_new0(DotnetSuite, 1);
    suite->modules = modules_new();
    dotnet_options_read(job, &suite->options);
    job->state = suite;
    job->state_free = dotnet_suite_free;
    /* The runner talks to the SDK over loopback and reads the paths in its answers. */
    if (os_is_wsl() && wsl_is_windows_program(job->program[0], job->env, job->cwd)) {
        diag_set(error, "the dotnet runner cannot drive %s, a Windows program, from WSL",
                 job->program[0]);
        return diag_next(error, "run proctor.exe instead, or write `run: [dotnet.exe, test, "
                                "--logger, \"trx;LogFileName=$PROCTOR_RESULTS\"]`");
    }

    g_autofree char *path = g_file_test(job->path, G_FILE_TEST_IS_DIR)
                                ? dotnet_folder_target(job->path, error)
                                : g_strdup(job->path);
    if (path == NULL)
        return FALSE;
    if (glob_match("*.{dll,exe}", path_name(path)))
        g_ptr_array_add(suite->modules, dotnet_module_of_assembly(path));
    else if (!build_target(job, path, error))
        return FALSE;
    return TRUE;
}
