#include "engine/dry_run.h"

#include "base/escape.h"
#include "engine/build.h"
#include "engine/collection.h"
#include "engine/selection.h"
#include "engine/services.h"
#include "model/artifact.h"
#include "os/file.h"

#include <string.h>

typedef struct {
    RunnerServices services; /* First, so that a job's services lead here. */
    Rehearsal *current;
} Stage;

static void record(RunnerJob *job, const Step *step)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_extend(argv, step->argv, NULL, NULL);
    g_ptr_array_add(argv, NULL);
    char *command = step->shell_text != NULL ? g_strchomp(g_strdup(step->shell_text))
                                             : escape_command((const char *const *)argv->pdata);
    secrets_mask(((SuiteRun *)job)->engine->secrets, command, strlen(command));
    g_ptr_array_add(((const Stage *)job->services)->current->commands, command);
}

static gboolean pretend_build(RunnerJob *job, const Step *step)
{
    record(job, step);
    return TRUE;
}

static StepEvidence *pretend_run(RunnerJob *job, const Step *step)
{
    record(job, step);
    runner_job_note(job, "the rest depends on what that command answers");
    StepEvidence *evidence = step_evidence_new();
    evidence->ending = ENDING_CANCELLED;
    return evidence;
}

static void ignore_failure(RunnerJob *job, StepEvidence *evidence)
{
    (void)job;
    step_evidence_free(evidence);
}

static void record_chore(SuiteRun *run, const Command *command)
{
    GError *error = NULL;
    g_autoptr(Step) step =
        command_is_set(command) ? runner_job_command_step(&run->job, command, &error) : NULL;
    if (step != NULL)
        record(&run->job, step);
    suite_run_give_up(run, error);
}

static void rehearse_suite(SuiteRun *run)
{
    const Suite *suite = run->job.suite;
    if (suite->origin == SUITE_EMPTY_EACH)
        runner_job_note(&run->job, "`each: %s` matches nothing", suite->each);
    if (run->result->reused)
        runner_job_note(&run->job, "reused");
    if (run->is_over || !build_suite(run))
        return;
    if (suite_run_open(run, pool_first_slot(run->engine->pool))) {
        g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
        Chosen chosen = {0};
        GError *error = NULL;
        record_chore(run, &suite->setup);
        collection_begin(run, ATTEMPT_FIRST);
        if (selection_choose(run, NULL, &chosen) && !chosen.is_empty &&
            !run->planned->runner->plan(&run->job, &chosen.selection, steps, &error))
            suite_run_give_up(run, error);
        for (guint i = 0; i < steps->len; i++) {
            collection_equip(run, steps->pdata[i]);
            record(&run->job, steps->pdata[i]);
        }
        for (guint i = 0; suite->artifacts != NULL && i < suite->artifacts->len; i++)
            runner_job_note(&run->job, "checks %s",
                            ((const Artifact *)suite->artifacts->pdata[i])->path);
        record_chore(run, &suite->teardown);
        selection_clear(&chosen);
    }
    suite_run_close(run);
}

static void rehearsal_free(gpointer data)
{
    Rehearsal *rehearsal = data;
    g_ptr_array_unref(rehearsal->commands);
    g_ptr_array_unref(rehearsal->notes);
    g_free(rehearsal);
}

static Rehearsal *add_rehearsal(GPtrArray *rehearsals, const Suite *suite)
{
    Rehearsal *rehearsal = g_new0(Rehearsal, 1);
    rehearsal->suite = suite;
    rehearsal->commands = g_ptr_array_new_with_free_func(g_free);
    rehearsal->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(rehearsals, rehearsal);
    return rehearsal;
}

static void note_findings(Rehearsal *rehearsal, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        g_ptr_array_add(
            rehearsal->notes,
            g_strconcat("as things stand: ", ((const Finding *)findings->pdata[i])->message, NULL));
}

GPtrArray *dry_run(const Settings *settings, const Plan *plan, const RunOptions *options,
                   GError **error)
{
    /* Runners write the files that their commands name, so there must be a place for them. */
    g_autofree char *scratch = g_dir_make_tmp("proctor-XXXXXX", error);
    if (scratch == NULL)
        return NULL;
    Engine engine;
    engine_init(&engine, settings, plan, options, scratch);
    g_free(engine.state_folder);
    engine.state_folder = g_strdup(scratch);
    Stage stage = {engine_services};
    stage.services.build = pretend_build;
    stage.services.run = pretend_run;
    stage.services.give_up = ignore_failure;

    GPtrArray *rehearsals = g_ptr_array_new_with_free_func(rehearsal_free);
    if (command_is_set(&settings->build.run) &&
        (!options->no_build || settings->build.inputs != NULL)) {
        g_autoptr(GPtrArray) findings = findings_new();
        stage.current = add_rehearsal(rehearsals, NULL);
        ProjectBuild build = {&engine, &stage.services, findings, stage.current->notes};
        project_build_run(&build);
        project_build_clear(&build);
        note_findings(stage.current, findings);
    }
    g_autoptr(GPtrArray) runs = suite_runs_new(&engine, &stage.services);
    selection_admit(runs);
    for (guint i = 0; i < plan->order->len; i++) {
        SuiteRun *run = runs->pdata[g_array_index(plan->order, guint, i)];
        stage.current = add_rehearsal(rehearsals, run->job.suite);
        rehearse_suite(run);
        g_ptr_array_unref(stage.current->notes);
        stage.current->notes = g_ptr_array_ref(run->result->notes);
        note_findings(stage.current, run->result->findings);
    }
    engine_clear(&engine);
    os_remove_tree(scratch);
    return rehearsals;
}
