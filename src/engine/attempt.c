#include "engine/attempt.h"

#include "base/units.h"
#include "engine/collection.h"
#include "engine/guarding.h"
#include "engine/selection.h"
#include "engine/steps.h"
#include "tree/find.h"
#include "verdict/quarantine.h"
#include "verdict/verdict.h"

#include <string.h>

enum {
    BATCHES_PER_JOB = 3, /* More even out the slots' work; each costs the tool's start-up. */
    MOST_BLIND_DEATHS = 40,
};

/* Cases that are planned together. */
typedef struct {
    GPtrArray *names; /* Own copies. NULL: the attempt's whole selection. */
    guint first_step, end_step;
} Part;

typedef struct {
    SuiteRun *run;
    Chosen chosen;
    gboolean splits;
    GPtrArray *next_parts;
    guint steps_not_started;
    /* A death that names no case is kept aside while halves of its batch look for the culprit. */
    SuiteResult *first_blind_death;
    guint blind_deaths;
    gboolean found_culprit;
} Attempt;

static void part_free(gpointer data)
{
    Part *part = data;
    g_clear_pointer(&part->names, g_ptr_array_unref);
    g_free(part);
}

/* Neighbours stay together, because they tend to share a fixture. */
static void add_parts(Attempt *attempt, const GPtrArray *names, guint count)
{
    count = MIN(count, names->len);
    for (guint64 n = 0; n < count; n++) {
        Part *part = g_new0(Part, 1);
        part->names = g_ptr_array_new_with_free_func(g_free);
        for (guint64 i = n * names->len / count; i < (n + 1) * names->len / count; i++)
            g_ptr_array_add(part->names, g_strdup(names->pdata[i]));
        g_ptr_array_add(attempt->next_parts, part);
    }
}

static gboolean plan_parts(Attempt *attempt, const GPtrArray *parts, GPtrArray *steps)
{
    SuiteRun *run = attempt->run;
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        Selection named = {.names = part->names};
        GError *error = NULL;
        part->first_step = steps->len;
        if (!run->planned->runner->plan(&run->job,
                                        part->names != NULL ? &named : &attempt->chosen.selection,
                                        steps, &error))
            return suite_run_give_up(run, error);
        part->end_step = steps->len;
    }
    const StepWatcher *watcher = run->engine->watcher;
    for (guint i = 0; i < steps->len; i++) {
        collection_equip(run, steps->pdata[i]);
        if (watcher != NULL)
            watcher->equip(&run->job, steps->pdata[i], watcher->data);
    }
    Step *last = steps->len > 0 ? steps->pdata[steps->len - 1] : NULL;
    if (last != NULL && last->log_file == NULL)
        last->log_file = g_strdup(run->log_file);
    return TRUE;
}

/* A listed name may stand for several cases, whose names add arguments or a subtest to it. */
static gboolean is_answered(const GPtrArray *sorted, const char *name)
{
    guint low = 0;
    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(sorted->pdata[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < sorted->len && g_str_has_prefix(sorted->pdata[low], name); low++) {
        const char *rest = (const char *)sorted->pdata[low] + strlen(name);
        if (rest[0] == '\0' || strchr("([/<", rest[rest[0] == ' ']) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* The names (borrowed) of `asked` that no step of the part reported or died in. */
static GPtrArray *unanswered(const GPtrArray *asked, const Part *part, const GPtrArray *evidence)
{
    g_autoptr(GPtrArray) answered = g_ptr_array_new();
    for (guint i = part->first_step; i < part->end_step; i++) {
        const Report *report = ((const StepEvidence *)evidence->pdata[i])->report;
        for (guint n = 0; n < report->cases->len; n++)
            g_ptr_array_add(answered, (gpointer)report_case(report, n)->name);
        g_ptr_array_extend(answered, report->unfinished, NULL, NULL);
    }
    tree_sort_paths(answered);
    GPtrArray *missing = g_ptr_array_new();
    for (guint i = 0; i < asked->len; i++) {
        if (!is_answered(answered, asked->pdata[i]))
            g_ptr_array_add(missing, asked->pdata[i]);
    }
    return missing;
}

static void set_blind_death_aside(Attempt *attempt, StepEvidence *dead)
{
    g_autoptr(SuiteResult) aside = suite_result_new(attempt->run->result->id);
    verdict_take_step(aside, dead);
    /* Its cases stand, and nothing else of it is left to find fault with. */
    report_absorb(attempt->run->attempt->report, aside->report);
    if (attempt->blind_deaths++ == 0)
        attempt->first_blind_death = g_steal_pointer(&aside);
}

static void report_unanswered(Attempt *attempt, const GPtrArray *missing)
{
    findings_add(attempt->run->attempt->findings, FINDING_INCOMPLETE_RESULTS,
                 "run the suite without `split`",
                 "%u listed test%s asked for and never reported, such as %s", missing->len,
                 missing->len == 1 ? " was" : "s were", (const char *)missing->pdata[0]);
}

/* Plans the cases that a dead step never reached. May take that step's evidence. */
static void follow_up(Attempt *attempt, const Part *part, GPtrArray *evidence)
{
    SuiteRun *run = attempt->run;
    StepEvidence **dead = NULL;
    for (guint i = part->first_step; i < part->end_step; i++) {
        const StepEvidence *each = evidence->pdata[i];
        if (each == NULL || (each->ending != ENDING_EXITED && each->ending != ENDING_SIGNALLED &&
                             each->ending != ENDING_TIMED_OUT))
            return;
        if (dead == NULL && verdict_step_stopped_early(each))
            dead = (StepEvidence **)&evidence->pdata[i];
    }
    gboolean names_culprit = dead != NULL && (*dead)->report->unfinished->len > 0;
    if ((!attempt->splits && !names_culprit) || !engine_goes_on(run->engine) ||
        suite_run_is_late(run))
        return;
    const GPtrArray *asked =
        part->names != NULL ? part->names : selection_names(run, &attempt->chosen);
    g_autoptr(GPtrArray) missing = asked != NULL ? unanswered(asked, part, evidence) : NULL;
    if (missing == NULL || missing->len == 0)
        return;

    if (dead == NULL) {
        report_unanswered(attempt, missing);
    } else if (names_culprit) {
        attempt->found_culprit = TRUE;
        add_parts(attempt, missing, missing->len < asked->len ? 1 : 0);
    } else if (asked->len == 1) {
        attempt->found_culprit = TRUE;
        report_add_unfinished((*dead)->report, asked->pdata[0]);
    } else if (attempt->blind_deaths < MOST_BLIND_DEATHS) {
        add_parts(attempt, missing, 2);
        set_blind_death_aside(attempt, *dead);
        step_evidence_free(*dead);
        *dead = step_evidence_new();
    }
}

static gboolean run_parts(Attempt *attempt, const GPtrArray *parts)
{
    SuiteRun *run = attempt->run;
    const Runner *runner = run->planned->runner;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    if (!plan_parts(attempt, parts, steps))
        return FALSE;
    g_autoptr(GPtrArray) evidence = steps_run(run, steps);
    for (guint i = 0; i < steps->len; i++)
        collection_note_step(run, steps->pdata[i], evidence->pdata[i]);
    for (guint i = 0; (attempt->splits || runner->resumes) && i < parts->len; i++)
        follow_up(attempt, parts->pdata[i], evidence);
    for (guint i = 0; i < evidence->len; i++) {
        StepEvidence *each = evidence->pdata[i];
        if (each == NULL) {
            attempt->steps_not_started++;
            continue;
        }
        run->attempt->interrupted |= each->ending == ENDING_CANCELLED;
        verdict_take_step(run->attempt, each);
    }
    return TRUE;
}

static void report_steps_not_started(SuiteRun *run, guint count)
{
    GPtrArray *findings = run->attempt->findings;
    g_autofree char *limit = units_format_duration(run->limit_us);
    run->attempt->interrupted |= engine_interrupts(run->engine) > 0;
    if (suite_run_is_late(run) && !findings_contain(findings, FINDING_TIMEOUT))
        findings_add(findings, FINDING_TIMEOUT, "raise its `timeout`", "ran out of time after %s",
                     limit);
    findings_add(findings, FINDING_NOT_STARTED, "run it again, to its end",
                 "the suite ended before %u of its steps had their turn", count);
}

static gboolean choose_first_parts(Attempt *attempt, const GPtrArray *names)
{
    SuiteRun *run = attempt->run;
    if (!selection_choose(run, names, &attempt->chosen) || attempt->chosen.is_empty)
        return FALSE;
    /* A shard's part is always asked for by name, so that each case is known to have answered. */
    gboolean spreads = !run->job.attached && !collection_has_one_report(run);
    attempt->splits = plan_can_split(run->planned) && (spreads || run->planned->division != NULL);
    if (!attempt->splits) {
        g_ptr_array_add(attempt->next_parts, g_new0(Part, 1));
        return TRUE;
    }
    const GPtrArray *all = selection_names(run, &attempt->chosen);
    guint lane_jobs = run->job.suite->lane->jobs;
    guint jobs = lane_jobs > 0 ? MIN(lane_jobs, run->engine->jobs) : run->engine->jobs;
    if (all != NULL)
        add_parts(attempt, all, spreads && jobs > 1 ? jobs * BATCHES_PER_JOB : 1);
    return all != NULL;
}

SuiteResult *attempt_run(SuiteRun *run, AttemptKind kind, const GPtrArray *names)
{
    SuiteResult *result = suite_result_new(run->result->id);
    result->name = g_strdup(run->result->name);
    run->attempt = result;
    Attempt attempt = {.run = run, .next_parts = g_ptr_array_new_with_free_func(part_free)};
    suite_run_start_clock(run);
    GuardedAttempt guarded = {&run->guarded, kind, &run->job};
    GuardStack guards = {0};
    gboolean goes_on = run->result->attempts == 1 || suite_run_prepare(run);
    if (goes_on)
        collection_begin(run, kind);
    goes_on = goes_on && guards_enter_attempt(&guards, &run->guards, &guarded) &&
              choose_first_parts(&attempt, names);
    while (goes_on && attempt.next_parts->len > 0) {
        g_autoptr(GPtrArray) parts = attempt.next_parts;
        attempt.next_parts = g_ptr_array_new_with_free_func(part_free);
        goes_on = run_parts(&attempt, parts);
    }
    guards_leave_attempt(&guards, &guarded);
    if (attempt.first_blind_death != NULL && !attempt.found_culprit)
        findings_absorb(result->findings, attempt.first_blind_death->findings);
    if (attempt.steps_not_started > 0)
        report_steps_not_started(run, attempt.steps_not_started);

    quarantine_apply(run->engine->run.settings->quarantine, run->job.suite, result->report);
    if (run->results_path != NULL)
        secrets_mask_files(run->engine->secrets, run->results_path);
    suite_result_free(attempt.first_blind_death);
    g_ptr_array_unref(attempt.next_parts);
    selection_clear(&attempt.chosen);
    run->attempt = run->result;
    return result;
}
