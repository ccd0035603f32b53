#include "engine/engine.h"

#include "engine/build.h"
#include "engine/excerpts.h"
#include "engine/from_source.h"
#include "engine/guarding.h"
#include "engine/guards/locks.h"
#include "engine/guards/workspace.h"
#include "engine/near_names.h"
#include "engine/selection.h"
#include "engine/services.h"
#include "engine/steps.h"
#include "engine/suite_life.h"
#include "engine/withhold.h"
#include "host/taint.h"
#include "os/keeper.h"
#include "os/machine.h"
#include "plan/sharing.h"
#include "verdict/quarantine.h"
#include "verdict/verdict.h"
#include "witness/sources.h"

#include <signal.h>

enum {
    TICK_MS = 100
};

typedef struct {
    const EngineTask *task;
    Engine engine;
    GPtrArray *runs; /* SuiteRun *, as in the plan. */
    ProjectBuild build;
    char *empty_hint;
    gint is_done;
} Director;

static gboolean conclude(SuiteRun *run)
{
    SuiteResult *result = run->result;
    if (run->engine->calls_witness)
        from_source_testify(run);
    quarantine_report(run->engine->run.settings->quarantine, run->job.suite, result);
    if (run->engine->run.plan->is_shard)
        verdict_judge_shard_suite(result, run->job.suite);
    else
        verdict_judge_suite(result, run->job.suite);
    if (!run->job.suite->keep_output)
        withhold_output(result);
    else
        excerpts_collect(result, run->engine->run.settings->root, run->job.cwd);
    secrets_mask_result(run->engine->secrets, result);
    engine_send(run->engine,
                &(Event){.kind = EVENT_SUITE_FINISHED, .suite_id = result->id, .suite = result});
    gboolean stands = verdict_stands(result->verdict);
    if (!stands)
        engine_note_failure(run->engine);
    return stands;
}

static void live(SuiteRun *run, Slot *slot)
{
    SuiteResult *result = run->result;
    result->slot = slot->number;
    result->started_us = engine_clock(run->engine);
    engine_send(run->engine, &(Event){.kind = EVENT_SUITE_STARTED, .suite_id = result->id});
    suite_life_run(run, slot);
    result->duration_us = engine_clock(run->engine) - result->started_us;
}

static void miss_turn(SuiteRun *run)
{
    run->result->interrupted = engine_interrupts(run->engine) > 0;
    findings_add(run->result->findings, FINDING_NOT_STARTED, "run it again, to its end",
                 "the run ended before its turn");
}

static gboolean take_turn(gpointer data, const Turn *turn, Slot *slot)
{
    const GPtrArray *runs = data;
    SuiteRun *run = runs->pdata[turn->item];
    if (run->is_over)
        return conclude(run);
    if (!engine_goes_on(run->engine))
        miss_turn(run);
    else if (turn->is_doomed)
        findings_add(run->result->findings, FINDING_NOT_STARTED, "mend that suite first",
                     "it needs '%s', which did not pass",
                     ((const SuiteRun *)runs->pdata[turn->cause])->result->id);
    else
        live(run, slot);
    return conclude(run);
}

static void claim_files(Schedule *schedule, guint item, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = g_strconcat("file ", files->pdata[i], NULL);
        schedule_claim(schedule, item, name, 1);
    }
}

static Schedule *schedule_suites(const Engine *engine)
{
    const Plan *plan = engine->run.plan;
    Schedule *schedule = schedule_new(plan->suites->len, plan->order);
    schedule_limit_weight(schedule, engine->memory_room);
    g_autoptr(GPtrArray) files =
        sharing_list_files(plan, engine->run.settings->root, engine->run.options->coverage);
    for (guint i = 0; i < plan->suites->len; i++) {
        const PlannedSuite *planned = plan_suite(plan, i);
        const Suite *suite = planned->suite;
        for (guint n = 0; planned->needs != NULL && n < planned->needs->len; n++)
            schedule_wait_for(schedule, i, g_array_index(planned->needs, guint, n), TRUE);
        if (suite->lane->jobs > 0) {
            g_autofree char *claim = steps_lane_claim(suite->lane);
            schedule_claim(schedule, i, claim, suite->lane->jobs);
        }
        schedule_weigh(schedule, i, planned->expected_bytes);
        if (suite->exclusive || suite->regenerates != NULL ||
            sharing_changes_tree(suite, engine->run.workspace->mode))
            schedule_run_alone(schedule, i);
        locks_claim(schedule, i, planned, &engine->run);
        claim_files(schedule, i, files->pdata[i]);
    }
    return schedule;
}

static void run_suites(Director *director)
{
    Engine *engine = &director->engine;
    engine->memory_room = os_memory_available() / 10 * 9;
    g_autoptr(Schedule) schedule = schedule_suites(engine);
    Batch batch = {schedule, engine->run.one_suite_at_a_time ? 1 : 0, NULL, take_turn,
                   director->runs};
    pool_work_through(engine->pool, &batch, pool_first_slot(engine->pool));
}

static void take_plan(Director *director, EventKind kind)
{
    Engine *engine = &director->engine;
    const Plan *plan = engine->run.plan;
    g_autoptr(GPtrArray) ids = g_ptr_array_sized_new(plan->suites->len);
    g_autofree gint64 *expected_us = g_new(gint64, plan->suites->len);
    for (guint i = 0; i < plan->suites->len; i++) {
        g_ptr_array_add(ids, plan_suite(plan, i)->suite->id);
        expected_us[i] = plan_suite(plan, i)->expected_us;
    }
    engine_send(engine, &(Event){kind, engine->run.result, ids, expected_us, engine->jobs});
    g_clear_pointer(&director->runs, g_ptr_array_unref);
    director->runs = suite_runs_new(engine, &engine_services);
    selection_admit(director->runs);
}

static gboolean plan_again(Director *director)
{
    const EngineTask *task = director->task;
    Engine *engine = &director->engine;
    if (task->replan == NULL || !command_is_set(&task->settings->build.run) ||
        task->options->no_build)
        return TRUE;
    g_autoptr(GError) error = NULL;
    if (task->replan(task->replan_data, &error)) {
        sources_free(engine->sources);
        engine->sources = sources_new(task->settings);
        secrets_free(engine->secrets);
        engine->secrets = secrets_new(task->settings->suites, engine->run.env);
        take_plan(director, EVENT_REPLANNED);
    }
    if (error != NULL)
        findings_add_error(engine->run.result->findings, FINDING_NOT_STARTED, error);
    return error == NULL;
}

static guint count_usual_suites(const Engine *engine)
{
    const GPtrArray *suites = engine->run.settings->suites;
    guint count = 0;
    for (guint i = 0; i < suites->len; i++)
        count += !((const Suite *)suites->pdata[i])->lane->opt_in;
    return count;
}

static gboolean build_all(Director *director)
{
    Engine *engine = &director->engine;
    gboolean any_runs = engine->run.plan->must_build || director->task->only_builds;
    for (guint i = 0; i < director->runs->len; i++) {
        const SuiteRun *run = director->runs->pdata[i];
        /* The build may make what an `each` is to match. */
        any_runs |= !run->is_over || run->job.suite->origin == SUITE_EMPTY_EACH;
    }
    if (any_runs && (!project_build_run(&director->build) || !plan_again(director)))
        return FALSE;
    guint built = 0;
    for (guint i = 0; i < director->runs->len && engine_interrupts(engine) == 0; i++) {
        SuiteRun *run = director->runs->pdata[i];
        if (!run->is_over)
            run->is_over = !build_suite(run);
        built += !run->job.suite->lane->opt_in && (!run->is_over || run->result->left_out);
    }
    if (any_runs && !engine->run.options->no_build && built == count_usual_suites(engine))
        taint_clear(engine->run.settings->root);
    return TRUE;
}

/* The run has the finding that says why. */
static void abandon_suites(Director *director)
{
    for (guint i = 0; i < director->runs->len; i++) {
        SuiteRun *run = director->runs->pdata[i];
        if (!run->is_over) {
            run->result->left_out = TRUE;
            suite_run_note(run, "did not run");
        }
        conclude(run);
    }
}

static gboolean found_no_test(const Director *director)
{
    for (guint i = 0; i < director->runs->len; i++) {
        const SuiteResult *result = ((const SuiteRun *)director->runs->pdata[i])->result;
        if (!result->supporting && (result->counts.total > 0 || result->verdict != VERDICT_SKIPPED))
            return FALSE;
    }
    return TRUE;
}

static gboolean all_passed(const Director *director)
{
    gboolean any = FALSE;
    for (guint i = 0; i < director->runs->len; i++) {
        Verdict verdict = ((const SuiteRun *)director->runs->pdata[i])->result->verdict;
        if (verdict != VERDICT_PASSED && verdict != VERDICT_SKIPPED)
            return FALSE;
        any |= verdict == VERDICT_PASSED;
    }
    return any;
}

static gpointer direct(gpointer data)
{
    Director *director = data;
    Engine *engine = &director->engine;
    gboolean has_tests = !director->task->only_builds;
    if (guards_admit_run(&engine->guards, &engine->run) && build_all(director) && has_tests &&
        guards_enter_run(&engine->guards, &engine->run)) {
        run_suites(director);
        if (all_passed(director))
            project_build_record_pass(&director->build);
        if (found_no_test(director) && engine_interrupts(engine) == 0)
            director->empty_hint = near_names_hint(director->runs);
    } else if (has_tests) {
        abandon_suites(director);
    }
    guards_leave_run(&engine->guards, &engine->run);
    g_atomic_int_set(&director->is_done, TRUE);
    os_keeper_wake();
    return NULL;
}

/* Returns the signal of the first interrupt, or 0. */
static int keep_watch(Director *director)
{
    Engine *engine = &director->engine;
    int first_signal = 0;
    for (gboolean is_last = FALSE; !is_last;) {
        is_last = g_atomic_int_get(&director->is_done);
        int signal_number = 0;
        OsKeeperEvent event = os_keeper_wait(is_last ? 0 : TICK_MS, &signal_number);
        if (event == OS_KEEPER_QUIET && bundle_take_stop_request(engine->bundle)) {
            engine_set_paused(engine, FALSE);
            event = OS_KEEPER_INTERRUPT;
            signal_number = SIGTERM;
        }
        if (event == OS_KEEPER_QUIET && first_signal == 0 && director->task->is_cancelled != NULL &&
            g_atomic_int_get(director->task->is_cancelled) && !engine_is_paused(engine)) {
            event = OS_KEEPER_INTERRUPT;
            signal_number = ENGINE_CANCELLED;
        }
        if (event == OS_KEEPER_INTERRUPT) {
            if (first_signal == 0 || first_signal == ENGINE_CANCELLED)
                first_signal = signal_number;
            g_atomic_int_inc(&engine->interrupts);
        } else if (event != OS_KEEPER_QUIET) {
            engine_set_paused(engine, event == OS_KEEPER_SUSPEND);
        } else if (!g_atomic_int_get(&director->is_done) && !engine_is_paused(engine)) {
            engine_send(engine, &(Event){.kind = EVENT_TICK});
        }
    }
    return first_signal;
}

char *engine_run(const EngineTask *task, RunResult *result)
{
    Director director = {task};
    Engine *engine = &director.engine;
    engine_init(engine, task->settings, task->plan, task->options, bundle_folder(task->bundle));
    engine->run.result = result;
    engine->bundle = task->bundle;
    engine->sink = task->sink;
    engine->calls_witness = task->calls_witness;
    engine->watcher = task->watcher;
    director.build = (ProjectBuild){engine, &engine_services, result->findings, result->notes,
                                    task->only_builds};
    take_plan(&director, EVENT_RUN_STARTED);

    /* This thread stays free for signals and for the progress line. */
    GThread *thread = g_thread_new("director", direct, &director);
    result->signal = keep_watch(&director);
    g_thread_join(thread);

    result->duration_us = engine_clock(engine);
    secrets_mask_findings(engine->secrets, result->findings);
    for (guint i = 0; i < director.runs->len; i++)
        g_ptr_array_add(result->suites,
                        g_steal_pointer(&((SuiteRun *)director.runs->pdata[i])->result));
    g_ptr_array_unref(director.runs);
    project_build_clear(&director.build);
    engine_clear(engine);
    return director.empty_hint;
}
