#include "engine/steps.h"

#include "engine/process.h"
#include "verdict/verdict.h"

typedef struct {
    SuiteRun *run;
    const GPtrArray *steps;
    GPtrArray *evidence;
} Work;

char *steps_lane_claim(const Lane *lane)
{
    return g_strconcat("lane ", lane->name, NULL);
}

/* Takes `why`. */
static StepEvidence *evidence_of_no_start(const Step *step, char *why)
{
    StepEvidence *evidence = step_evidence_new();
    evidence->label = g_strdup(step->label);
    evidence->ending = ENDING_NOT_STARTED;
    evidence->why_not_started = why;
    evidence->next_step = g_strdup("mend that first");
    return evidence;
}

/* NULL if nothing stands in its way. */
static char *find_obstacle(const Step *step, const Step *failed_need)
{
    if (failed_need != NULL)
        return g_strdup_printf("it needs %s, which did not pass",
                               failed_need->label != NULL ? failed_need->label : "a step");
    for (char **file = step->required_files; file != NULL && *file != NULL; file++) {
        if (!g_file_test(*file, G_FILE_TEST_EXISTS))
            return g_strdup_printf("it needs the file %s", *file);
    }
    return step->argv->len == 0 ? g_strdup("its program does not exist") : NULL;
}

static gboolean run_step(gpointer data, const Turn *turn, Slot *slot)
{
    Work *work = data;
    SuiteRun *run = work->run;
    const Step *step = work->steps->pdata[turn->item];
    /* The first step of a suite that has begun is no new work, so --fail-fast lets it run. */
    gboolean may_start =
        work->steps->len == 1 ? engine_interrupts(run->engine) == 0 : engine_goes_on(run->engine);
    if (!may_start || suite_run_is_late(run))
        return FALSE;
    char *obstacle = find_obstacle(step, turn->is_doomed ? work->steps->pdata[turn->cause] : NULL);
    StepEvidence *evidence = obstacle != NULL ? evidence_of_no_start(step, obstacle)
                                              : process_run(run, step, STEP_TESTS, slot);
    if (run->planned->runner->interpret != NULL)
        run->planned->runner->interpret(&run->job, step, evidence);
    work->evidence->pdata[turn->item] = evidence;
    gboolean succeeded = verdict_step_succeeded(evidence);
    /* A failure that may yet be retried or excused stops nothing. */
    if (!succeeded && run->retries == 0 && run->engine->run.settings->quarantine == NULL)
        engine_note_failure(run->engine);
    return succeeded;
}

static void wait_for_all(Schedule *schedule, guint item, const GPtrArray *earlier,
                         GHashTable *places, gboolean must_succeed)
{
    for (guint i = 0; earlier != NULL && i < earlier->len; i++) {
        gpointer place;
        if (g_hash_table_lookup_extended(places, earlier->pdata[i], NULL, &place))
            schedule_wait_for(schedule, item, GPOINTER_TO_UINT(place), must_succeed);
    }
}

static Schedule *schedule_steps(const GPtrArray *steps)
{
    Schedule *schedule = schedule_new(steps->len, NULL);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < steps->len; i++)
        g_hash_table_insert(places, steps->pdata[i], GUINT_TO_POINTER(i));
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        wait_for_all(schedule, i, step->after, places, FALSE);
        wait_for_all(schedule, i, step->needs, places, TRUE);
        for (char **lock = step->locks; lock != NULL && *lock != NULL; lock++)
            schedule_claim(schedule, i, *lock, 1);
        if (step->alone)
            schedule_run_alone(schedule, i);
    }
    return schedule;
}

GPtrArray *steps_run(SuiteRun *run, const GPtrArray *steps)
{
    Work work = {run, steps, g_ptr_array_new_full(steps->len, (GDestroyNotify)step_evidence_free)};
    g_ptr_array_set_size(work.evidence, (int)steps->len);
    if (steps->len == 1) {
        run_step(&work, &(Turn){0}, run->slot);
        return work.evidence;
    }
    g_autoptr(Schedule) schedule = schedule_steps(steps);
    schedule_limit_weight(schedule, run->engine->memory_room);
    for (guint i = 0; i < steps->len; i++)
        schedule_weigh(schedule, i, run->planned->expected_bytes);
    g_autofree char *claim = steps_lane_claim(run->job.suite->lane);
    Batch batch = {schedule, run->job.width, claim, run_step, &work};
    pool_work_through(run->engine->pool, &batch, run->slot);
    return work.evidence;
}
