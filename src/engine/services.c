#include "engine/services.h"

#include "engine/build_errors.h"
#include "engine/process.h"
#include "verdict/verdict.h"

static char *identify_build(const SuiteRun *run, const Step *step)
{
    GString *key = g_string_new(step->cwd != NULL ? step->cwd : run->job.cwd);
    for (guint i = 0; i < step->argv->len; i++)
        g_string_append_printf(key, "\n%s", (const char *)step->argv->pdata[i]);
    char *const *lists[] = {step->env, run->job.suite->env, run->job.suite->param_env};
    for (gsize n = 0; n < G_N_ELEMENTS(lists); n++) {
        for (char *const *entry = lists[n]; entry != NULL && *entry != NULL; entry++)
            g_string_append_printf(key, "\n%s", *entry);
    }
    return g_string_free(key, FALSE);
}

static gboolean build(RunnerJob *job, const Step *step)
{
    SuiteRun *run = (SuiteRun *)job;
    g_autofree char *key = identify_build(run, step);
    gpointer succeeded;
    if (g_hash_table_lookup_extended(run->engine->builds, key, NULL, &succeeded)) {
        if (succeeded == NULL)
            findings_add(run->attempt->findings, FINDING_NOT_STARTED, "mend the build first",
                         "the build that it shares with another suite did not succeed");
        return succeeded != NULL;
    }
    /* A suite's time limit is sized for its tests, and a build from nothing takes far longer. */
    gint64 suite_limit_us = run->limit_us;
    run->limit_us = run->engine->run.settings->build.timeout_us;
    suite_run_start_clock(run);
    g_autofree char *activity = job->suite->lane != NULL
                                    ? g_strconcat("building ", job->suite->id, NULL)
                                    : g_strdup("building");
    guard_announce(&run->engine->run, activity);
    Step keeping = *step;
    keeping.keep_output = TRUE;
    g_autoptr(StepEvidence) evidence = process_run(run, &keeping, STEP_BUILDS, run->slot);
    build_errors_show(step, evidence);
    guard_announce(&run->engine->run, NULL);
    run->limit_us = suite_limit_us;
    suite_run_start_clock(run);

    gboolean built =
        verdict_take_chore(run->attempt->findings, evidence, FINDING_BUILD_FAILED, "the build");
    g_hash_table_insert(run->engine->builds, g_steal_pointer(&key), built ? run : NULL);
    return built;
}

static StepEvidence *ask(RunnerJob *job, const Step *step)
{
    SuiteRun *run = (SuiteRun *)job;
    return process_run(run, step, STEP_ASKS, run->slot);
}

static void give_up(RunnerJob *job, StepEvidence *evidence)
{
    SuiteResult *attempt = ((SuiteRun *)job)->attempt;
    if (verdict_step_succeeded(evidence) && evidence->findings->len == 0)
        findings_add(evidence->findings, FINDING_NOT_STARTED, "look at what it printed",
                     "cannot make sense of the answer to: %s", evidence->command)
            ->detail = g_strdup(evidence->log_tail);
    attempt->interrupted |= evidence->ending == ENDING_CANCELLED;
    verdict_take_step(attempt, evidence);
    step_evidence_free(evidence);
}

static char *new_folder(RunnerJob *job)
{
    return suite_run_new_folder((SuiteRun *)job, "step-");
}

static void note(RunnerJob *job, const char *text)
{
    suite_run_note((SuiteRun *)job, text);
}

static char *reach(const RunnerJob *job, const char *path)
{
    return view_reach(((const SuiteRun *)job)->guarded.view, path);
}

const RunnerServices engine_services = {build, ask, give_up, new_folder, note, reach};
