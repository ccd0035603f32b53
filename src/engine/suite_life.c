#include "engine/suite_life.h"

#include "engine/artifacts.h"
#include "engine/attempt.h"
#include "engine/collection.h"
#include "engine/guarding.h"
#include "engine/process.h"
#include "engine/selection.h"
#include "os/file.h"
#include "verdict/retry.h"
#include "verdict/verdict.h"

#include <glib/gstdio.h>

static bool collect_name(const char *name, OsFileKind kind, void *names)
{
    (void)kind;
    g_hash_table_add(names, g_strdup(name));
    return true;
}

static GHashTable *entries_of(const char *folder)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    os_folder_list(folder, collect_name, names);
    return names;
}

/* Each attempt finds $PROCTOR_OUT as the setup left it. */
static void set_output_aside(SuiteRun *run, GHashTable *from_setup)
{
    g_autoptr(GHashTable) entries = entries_of(run->out_folder);
    g_autofree char *aside = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, entries);
    for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);) {
        if (g_hash_table_contains(from_setup, name))
            continue;
        if (aside == NULL)
            aside = suite_run_new_folder(run, "earlier-out-");
        g_autofree char *from = g_build_filename(run->out_folder, name, NULL);
        g_autofree char *to = g_build_filename(aside, name, NULL);
        g_rename(from, to);
    }
}

static SuiteResult *next_attempt(SuiteRun *run, AttemptKind kind, const GPtrArray *names,
                                 GHashTable *from_setup)
{
    if (run->result->attempts++ > 0)
        set_output_aside(run, from_setup);
    SuiteResult *attempt = attempt_run(run, kind, names);
    for (guint i = 0; i < attempt->notes->len; i++)
        suite_run_note(run, attempt->notes->pdata[i]);
    return attempt;
}

static SuiteResult *attempt_with_retries(SuiteRun *run, GHashTable *from_setup)
{
    SuiteResult *sum = next_attempt(run, ATTEMPT_FIRST, NULL, from_setup);
    for (guint retry = 0; retry < run->retries && engine_goes_on(run->engine); retry++) {
        RetryScope scope = retry_scope(sum);
        if (scope == RETRY_HOPELESS)
            suite_run_note(run, "not retried: most of its tests fail");
        if (scope == RETRY_NOTHING || scope == RETRY_HOPELESS)
            break;
        gboolean whole = scope == RETRY_WHOLE || !run->planned->runner->selects_names;
        if (!whole)
            collection_keep(run);
        g_autoptr(GPtrArray) names = whole ? NULL : retry_failed_names(sum);
        g_autoptr(SuiteResult) later =
            next_attempt(run, whole ? ATTEMPT_RETRY_WHOLE : ATTEMPT_RETRY_PART, names, from_setup);
        retry_merge(sum, later, whole);
        sum->interrupted |= later->interrupted;
    }
    return sum;
}

static gboolean is_spotless(const SuiteRun *run, const SuiteResult *attempt)
{
    Counts counts = report_counts(attempt->report);
    gint64 floor = run->result->partial ? 1 : MAX(run->job.suite->min_tests, 1);
    for (guint i = 0; i < attempt->findings->len; i++) {
        if (((const Finding *)attempt->findings->pdata[i])->code != FINDING_ORPHANS)
            return FALSE;
    }
    return counts.failed + counts.inconclusive + counts.flaky == 0 && counts.passed >= floor;
}

/* The result has the cases of the first repetition that is not spotless, or else of the last. */
static void repeat_attempts(SuiteRun *run)
{
    SuiteResult *result = run->result;
    guint repeat = run->engine->run.options->repeat;
    g_autoptr(GHashTable) from_setup =
        repeat > 1 || run->retries > 0 ? entries_of(run->out_folder) : NULL;
    for (guint round = 1;; round++) {
        g_autoptr(SuiteResult) attempt = attempt_with_retries(run, from_setup);
        gboolean spotless = is_spotless(run, attempt);
        if (!spotless || !findings_contain(result->findings, FINDING_ORPHANS))
            findings_absorb(result->findings, attempt->findings);
        if (spotless && round < repeat && engine_goes_on(run->engine))
            continue;
        report_absorb(result->report, attempt->report);
        result->interrupted |= attempt->interrupted;
        if (spotless && round < repeat)
            findings_add(result->findings, FINDING_NOT_STARTED, "run it again, to its end",
                         "the run ended after %u of %u repetitions", round, repeat);
        else if (repeat > 1 && spotless)
            runner_job_note(&run->job, "passed %u times in a row", repeat);
        else if (repeat > 1)
            runner_job_note(&run->job, "stopped at repetition %u of %u", round, repeat);
        return;
    }
}

static Step *chore_step(SuiteRun *run, const Command *command, const char *label)
{
    GError *error = NULL;
    Step *step = runner_job_command_step(&run->job, command, &error);
    if (step != NULL)
        step->label = g_strdup(label);
    else
        suite_run_give_up(run, error);
    suite_run_start_clock(run);
    return step;
}

static void tear_down(SuiteRun *run)
{
    const Command *command = &run->job.suite->teardown;
    if (!command_is_set(command) || run->job.env == NULL)
        return;
    g_autoptr(Step) step = chore_step(run, command, "teardown");
    if (step == NULL)
        return;
    g_autoptr(StepEvidence) evidence = process_run_teardown(run, step);
    verdict_take_chore(run->result->findings, evidence, FINDING_SETUP_FAILED, "the teardown");
}

static void test(SuiteRun *run)
{
    if (suite_only_checks_artifacts(run->job.suite))
        run->result->attempts = 1;
    else
        repeat_attempts(run);
    suite_run_start_clock(run);
    if (engine_interrupts(run->engine) == 0)
        selection_count_unavailable(run);
    if (engine_interrupts(run->engine) == 0)
        artifacts_check(run);
    else if (run->job.suite->artifacts != NULL)
        run->result->interrupted = TRUE;
}

/* The teardown follows a failed setup too, which may have done half of its work. */
static void set_up_and_test(SuiteRun *run)
{
    const Command *command = &run->job.suite->setup;
    if (!command_is_set(command)) {
        test(run);
        tear_down(run);
        return;
    }
    g_autoptr(Step) step = chore_step(run, command, "setup");
    if (step == NULL)
        return;
    g_autoptr(StepEvidence) evidence = NULL;
    Process *setup = process_hold(run, step, &evidence);
    if (verdict_take_chore(run->result->findings, evidence, FINDING_SETUP_FAILED, "the setup"))
        test(run);
    run->result->interrupted |= evidence->ending == ENDING_CANCELLED;
    tear_down(run);
    process_release(setup, run->result->findings);
}

void suite_life_run(SuiteRun *run, Slot *slot)
{
    if (suite_run_open(run, slot)) {
        g_autofree char *first_root = g_strdup(run->guarded.root);
        gboolean entered = guards_enter_suite(&run->guards, &run->engine->guards, &run->guarded);
        run->job.root = run->guarded.root;
        if (entered && (g_str_equal(first_root, run->guarded.root) || suite_run_prepare(run)))
            set_up_and_test(run);
        collection_end(run);
        guards_leave_suite(&run->guards, &run->guarded);
    }
    suite_run_close(run);
}
