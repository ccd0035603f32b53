#include "engine/build.h"

static gboolean build_with(Engine *engine, char **param_env, const RunnerServices *services,
                           GPtrArray *findings)
{
    g_autoptr(Suite) stand_in = suite_new("(build)");
    stand_in->param_env = g_strdupv(param_env);
    PlannedSuite planned = {.suite = stand_in, .runner = runner_find(NULL, NULL)};
    g_autoptr(SuiteRun) run = suite_run_new(engine, &planned, services);
    gboolean built = FALSE;
    if (suite_run_open(run, pool_first_slot(engine->pool))) {
        GError *error = NULL;
        g_autoptr(Step) step =
            runner_job_command_step(&run->job, &engine->run.settings->build.run, &error);
        built = step != NULL ? runner_job_build(&run->job, step) : suite_run_give_up(run, error);
    }
    suite_run_close(run);
    findings_absorb(findings, run->result->findings);
    return built;
}

gboolean build_project(Engine *engine, const RunnerServices *services, GPtrArray *findings)
{
    const Settings *settings = engine->run.settings;
    if (!command_is_set(&settings->build.run) || engine->run.options->no_build)
        return TRUE;
    for (guint i = 0; i < settings->build.param_envs->len; i++) {
        if (!build_with(engine, settings->build.param_envs->pdata[i], services, findings))
            return FALSE;
    }
    return TRUE;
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
