#include "engine/build.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/vars.h"
#include "engine/waiting.h"
#include "host/build_state.h"
#include "host/taint.h"
#include "store/layout.h"
#include "tree/path.h"
#include "verdict/wording.h"

#include <string.h>

enum {
    MOST_CHANGES_LISTED = 50,
};

static gboolean is_dry(const ProjectBuild *build)
{
    return build->engine->bundle == NULL;
}

static gboolean run_command(ProjectBuild *build, char **param_env)
{
    Engine *engine = build->engine;
    g_autoptr(Suite) stand_in = suite_new("(build)");
    stand_in->param_env = g_strdupv(param_env);
    PlannedSuite planned = {.suite = stand_in, .runner = runner_find(NULL, NULL)};
    g_autoptr(SuiteRun) run = suite_run_new(engine, &planned, build->services);
    gboolean built = FALSE;
    if (suite_run_open(run, pool_first_slot(engine->pool))) {
        GError *error = NULL;
        g_autoptr(Step) step =
            runner_job_command_step(&run->job, &engine->run.settings->build.run, &error);
        built = step != NULL ? runner_job_build(&run->job, step) : suite_run_give_up(run, error);
    }
    suite_run_close(run);
    findings_absorb(build->findings, run->result->findings);
    return built;
}

static char **expand_globs(char *const *globs, const char *const *env, GError **error)
{
    g_auto(GStrv) expanded =
        globs != NULL ? g_new0(char *, g_strv_length((char **)globs) + 1) : NULL;
    for (guint i = 0; globs != NULL && globs[i] != NULL && *error == NULL; i++)
        expanded[i] = vars_expand_escaped(globs[i], env, glob_append_escaped, error);
    return g_steal_pointer(&expanded);
}

static BuildState *state_for(const GuardedRun *run, char **param_env, GError **error)
{
    const Settings *settings = run->settings;
    g_auto(GStrv) env = g_environ_setenv(g_strdupv(run->env), "PROCTOR_ROOT", ".", TRUE);
    for (char **entry = param_env; entry != NULL && *entry != NULL; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        env = g_environ_setenv(env, pair[0], pair[1], TRUE);
    }
    g_auto(GStrv) inputs = expand_globs(settings->build.inputs, (const char *const *)env, error);
    g_auto(GStrv) outputs = expand_globs(settings->build.outputs, (const char *const *)env, error);
    if (*error != NULL) {
        diag_at(error, "`build` in %s", path_name(settings->file));
        return NULL;
    }
    const Command *command = &settings->build.run;
    char *const shell[] = {command->shell, NULL};
    g_autofree char *folder = layout_path(settings->root, LAYOUT_BUILDS);
    return build_state_new(&(BuildRecipe){settings->root, folder,
                                          command->argv != NULL ? command->argv : shell, param_env,
                                          inputs, outputs});
}

static gboolean refuse(ProjectBuild *build, char **param_env, const char *reason,
                       GPtrArray *changes)
{
    g_autofree char *params =
        param_env != NULL && *param_env != NULL ? g_strjoinv(" ", param_env) : NULL;
    g_autofree char *which = params != NULL ? g_strconcat(" for ", params, NULL) : g_strdup("");
    g_autofree char *list = wording_list((const char *const *)changes->pdata, changes->len);
    Finding *finding = findings_add(
        build->findings, FINDING_STALE_BUILD, "run `proctor build`, or leave out --no-build",
        "the build%s is stale: %s%s%s", which, reason, changes->len > 0 ? ": " : "", list);
    if (changes->len > 0 && !g_str_has_suffix(list, changes->pdata[changes->len - 1])) {
        g_ptr_array_set_size(changes, (gint)MIN(changes->len, MOST_CHANGES_LISTED));
        g_ptr_array_add(changes, NULL);
        finding->detail = g_strjoinv("\n", (char **)changes->pdata);
    }
    return FALSE;
}

static gboolean build_and_stamp(ProjectBuild *build, BuildState *state, char **param_env)
{
    if (is_dry(build))
        return run_command(build, param_env);
    g_free(layout_make(build->engine->run.settings->root, LAYOUT_BUILDS, NULL));
    build_state_begin(state, build->states);
    g_autoptr(GError) error = NULL;
    gboolean built =
        run_command(build, param_env) && build_state_finish(state, build->notes, &error);
    if (error != NULL)
        findings_add_error(build->findings, FINDING_BUILD_FAILED, error);
    return built;
}

static void add_note(GPtrArray *notes, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(notes, text, g_str_equal, NULL))
        g_ptr_array_add(notes, g_strdup(text));
}

static gboolean make_fresh(ProjectBuild *build, BuildState *state, char **param_env)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *reason = build_state_check(state, changes, notes);
    for (guint i = 0; i < notes->len; i++)
        add_note(build->notes, notes->pdata[i]);
    if (reason != NULL && build->engine->run.options->no_build)
        return refuse(build, param_env, reason, changes);
    if ((reason != NULL || build->even_if_fresh) && !build_and_stamp(build, state, param_env))
        return FALSE;
    if (is_dry(build)) {
        if (reason == NULL)
            add_note(build->notes, "the build is fresh");
        return TRUE;
    }
    g_autofree char *passed = build_state_other_pass(state);
    if (passed != NULL) {
        g_autofree char *note =
            g_strconcat("the build differs from the last one that passed, in ", passed, NULL);
        add_note(build->notes, note);
    }
    return TRUE;
}

/* A second run in the same tree waits, and then finds the build fresh. With no lock folder it
 * builds all the same. */
static gboolean take_turn(ProjectBuild *build, Lock **lock)
{
    GuardedRun *run = &build->engine->run;
    if (is_dry(build))
        return TRUE;
    g_autofree char *name = g_strconcat("build of ", run->settings->root, NULL);
    /* The run's own key, so that a run inside the build shares it. */
    const char *keys = g_environ_getenv(run->env, LOCK_KEYS_VARIABLE);
    const char *space = strrchr(keys, ' ');
    *lock = waiting_request_lock(run, TICKET_NAMES, (char *const[]){name, NULL},
                                 space != NULL ? space + 1 : keys, NULL, NULL);
    return *lock == NULL || waiting_for_lock((Wait){run, build->findings, build->notes}, *lock);
}

static gboolean make_all_fresh(ProjectBuild *build, const GPtrArray *param_envs)
{
    build->states = g_ptr_array_new_with_free_func((GDestroyNotify)build_state_free);
    g_autoptr(GError) error = NULL;
    for (guint i = 0; i < param_envs->len && error == NULL; i++)
        g_ptr_array_add(build->states,
                        state_for(&build->engine->run, param_envs->pdata[i], &error));
    if (error != NULL) {
        findings_add_error(build->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    g_autoptr(Lock) lock = NULL;
    gboolean is_fresh = take_turn(build, &lock);
    for (guint i = 0; i < param_envs->len && is_fresh; i++)
        is_fresh = make_fresh(build, build->states->pdata[i], param_envs->pdata[i]);
    return is_fresh;
}

gboolean project_build_run(ProjectBuild *build)
{
    const GuardedRun *run = &build->engine->run;
    const BuildSetting *setting = &run->settings->build;
    if (run->options->no_build && taint_is_set(run->settings->root)) {
        findings_add(
            build->findings, FINDING_STALE_BUILD, "run `proctor build`, or leave out --no-build",
            "the build may hold a mutant, from a run with --in-place that has not finished");
        return FALSE;
    }
    if (setting->inputs != NULL)
        return make_all_fresh(build, setting->param_envs);
    if (!command_is_set(&setting->run) || build->engine->run.options->no_build)
        return TRUE;
    for (guint i = 0; i < setting->param_envs->len; i++) {
        if (!run_command(build, setting->param_envs->pdata[i]))
            return FALSE;
    }
    return TRUE;
}

void project_build_record_pass(const ProjectBuild *build)
{
    for (guint i = 0; build->states != NULL && i < build->states->len; i++)
        build_state_record_pass(build->states->pdata[i],
                                path_name(build->engine->run.bundle_folder));
}

void project_build_clear(ProjectBuild *build)
{
    g_clear_pointer(&build->states, g_ptr_array_unref);
}

gboolean build_suite(SuiteRun *run)
{
    const Runner *runner = run->planned->runner;
    if (runner->build == NULL)
        return TRUE;
    GError *error = NULL;
    gboolean built = suite_run_open(run, pool_first_slot(run->engine->pool)) &&
                     (runner->build(&run->job, &error) || suite_run_give_up(run, error));
    suite_run_close(run);
    return built;
}
