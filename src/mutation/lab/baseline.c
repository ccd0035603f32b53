/* The gates before any trial. */
#include "mutation/lab/state.h"

#include "os/file.h"

const Trial *lab_reference(const Lab *lab)
{
    return lab->has_baseline || lab->failed_control == NULL ? lab->reference : lab->failed_control;
}

static const char *first_flaky_case(const Trial *trial)
{
    for (guint i = 0; i < trial->run->suites->len; i++) {
        const Report *report = ((const SuiteResult *)trial->run->suites->pdata[i])->report;
        for (guint n = 0; n < report->cases->len; n++) {
            if (report_case(report, n)->flaky)
                return report_case(report, n)->name;
        }
    }
    return NULL;
}

/* NULL if `later` agrees with the baseline. */
static char *find_disagreement(const Lab *lab, const Trial *later)
{
    const char *flaky = first_flaky_case(later);
    if (flaky != NULL)
        return g_strdup_printf("%s passed only on a retry", flaky);
    return later->outcome != TRIAL_PASSED ? g_strdup(later->reason)
                                          : trial_difference(lab->reference, later);
}

static gboolean refuse(Lab *lab, const char *code, const char *hint, const char *what,
                       const char *why)
{
    if (!lab_is_stopped(lab))
        mutation_result_add_finding(lab->options.result, code, SEVERITY_UNTRUSTED, hint, "%s: %s",
                                    what, why);
    return FALSE;
}

static gboolean refuse_as_flaky(Lab *lab, const char *why)
{
    return refuse(lab, "baseline-flaky",
                  "mend the test or put it in `quarantine`; `proctor run --repeat 10` helps to "
                  "bring it out",
                  "the tests do not give the same results each time", why);
}

static gboolean run_first(Lab *lab)
{
    lab->is_keeping = TRUE;
    const Trial *trial = lab->reference = lab_try_one(lab, "baseline", &(TrialRequest){0});
    lab->is_keeping = FALSE;
    lab_raise_usual(lab, &trial->cost);
    g_autoptr(GPtrArray) findings = run_result_all_findings(trial->run);
    gboolean is_empty = counts_executed(&trial->run->counts) == 0;
    if (is_empty &&
        (trial->outcome == TRIAL_PASSED || findings_contain(findings, FINDING_NO_TESTS)))
        return refuse(lab, "baseline-empty", "choose lanes that have tests, with `mutate.lanes`",
                      "the baseline is empty",
                      trial->reason != NULL ? trial->reason : "no test was executed");
    if (trial->outcome != TRIAL_PASSED)
        return refuse(lab, "baseline-red",
                      lab->options.mode == LAB_CONFINED
                          ? "make `proctor run` pass; if it does, name the other folders that it "
                            "writes in `mutate.private`, or else add --unconfined"
                          : "make `proctor run` pass",
                      "the tests do not pass on the unchanged code", trial->reason);
    g_autofree char *flaky = first_flaky_case(trial) != NULL ? find_disagreement(lab, trial) : NULL;
    return flaky == NULL || refuse_as_flaky(lab, flaky);
}

/* The last that fails is kept, to be shown. */
static char *run_control(Lab *lab, const TrialRequest *request, gboolean own_network)
{
    lab->confinement.own_network = own_network;
    g_autoptr(Trial) trial = lab_try_one(lab, "baseline again", request);
    char *disagreement = find_disagreement(lab, trial);
    if (disagreement == NULL)
        lab_raise_usual(lab, &trial->cost);
    if (trial->outcome != TRIAL_PASSED) {
        trial_free(lab->failed_control);
        lab->failed_control = g_steal_pointer(&trial);
    }
    return disagreement;
}

Trial *lab_lay(Lab *lab, const char *title, const TrialRequest *request, char **disagreement)
{
    g_autofree char *earlier = g_strdup_printf("%s/%d", lab->kept, lab->woven_layer);
    if (lab->woven_layer++ > 0)
        (void)os_remove_tree(earlier);
    Trial *trial = lab_try_one(lab, title, request);
    *disagreement = find_disagreement(lab, trial);
    if (*disagreement == NULL)
        lab_raise_usual(lab, &trial->cost);
    return trial;
}

/* With a network each, trials neither fight over a port nor reach a real server. Tests that need
 * the machine's are those that fail twice without it, and pass with it in between. */
static gboolean run_controls(Lab *lab, const TrialRequest *request)
{
    gboolean is_confined = lab->options.mode == LAB_CONFINED;
    g_autofree char *without = run_control(lab, request, is_confined);
    if (without == NULL)
        return TRUE;
    g_autofree char *with = is_confined ? run_control(lab, request, FALSE) : g_strdup(without);
    if (with != NULL) {
        g_autofree char *unedited = run_control(lab, &(TrialRequest){.stops_early = TRUE}, FALSE);
        if (unedited != NULL || request->edit_count == 0 || !g_str_equal(with, without))
            return refuse_as_flaky(lab, with);
        if (findings_contain(lab_reference(lab)->run->findings, FINDING_NOT_STARTED))
            return refuse(lab, "not-started", "mend that, and run it again", "cannot try an edit",
                          with);
        return refuse(lab, "baseline-touchy",
                      "leave out linters and coverage limits: with `mutate.lanes`, or in your "
                      "script where PROCTOR_ONLY_TESTS is set",
                      "the tests fail on an edit that changes no behaviour", with);
    }
    g_autofree char *again = run_control(lab, request, TRUE);
    lab->confinement.own_network = FALSE;
    if (again == NULL)
        return refuse_as_flaky(lab, without);
    lab_note(lab, "the tests need the machine's network, so mutants can reach it too (%s)", again);
    return !lab_is_stopped(lab);
}

static gboolean run_second(Lab *lab, const TrialRequest *control)
{
    const LabStandIn *stand_in = &lab->options.stand_in;
    if (stand_in->run == NULL)
        return run_controls(lab, control);
    lab->confinement.own_network = TRUE;
    if (stand_in->run(lab, FALSE, stand_in->data))
        return TRUE;
    if (!run_controls(lab, control))
        return FALSE;
    stand_in->run(lab, TRUE, stand_in->data);
    return TRUE;
}

typedef struct {
    const TrialRequest *request;
    gint arrived, count;
    char *disagreement;
} Rehearsal;

static void rehearse(Lab *lab, guint worker, guint item G_GNUC_UNUSED, gpointer data)
{
    Rehearsal *rehearsal = data;
    /* So that each worker takes one item, and all run at once. */
    g_atomic_int_inc(&rehearsal->arrived);
    while (g_atomic_int_get(&rehearsal->arrived) < rehearsal->count && !lab_is_stopped(lab))
        g_usleep(G_TIME_SPAN_MILLISECOND);
    g_autoptr(Trial) trial = lab_try(lab, worker, rehearsal->request);
    g_mutex_lock(&lab->lock);
    if (rehearsal->disagreement == NULL)
        rehearsal->disagreement = find_disagreement(lab, trial);
    g_mutex_unlock(&lab->lock);
}

/* It also builds each copy. */
static gboolean rehearse_together(Lab *lab, const TrialRequest *request)
{
    Rehearsal rehearsal = {request, .count = (gint)lab->workers->len};
    lab_each(lab, &(LabBatch){"baseline on each worker", lab->workers->len, rehearse,
                              .data = &rehearsal});
    g_autofree char *why = rehearsal.disagreement;
    return why == NULL || refuse(lab, "baseline-crowded", "run with -j 1",
                                 "the tests fail beside other runs of themselves", why);
}

gboolean lab_baseline(Lab *lab, const TrialEdit *harmless, guint count, guint most_trials)
{
    gint64 memory = lab_memory_to_use();
    TrialRequest control = {harmless, count, .stops_early = TRUE};
    gboolean stands = run_first(lab);
    lab->limits.disk_bytes = memory / 2;
    if (!stands || !run_second(lab, &control)) {
        lab_note_foreign_files(lab);
        return FALSE;
    }
    guint workers = lab_count_workers(lab, most_trials, memory);
    GError *error = NULL;
    while (lab->workers->len < workers && lab_add_worker(lab, &error))
        continue;
    if (error != NULL)
        lab_break(lab, error);
    if (workers > 1 && !lab_is_sealed(lab) && !rehearse_together(lab, &control))
        return FALSE;
    lab_share_machine(lab, workers, memory);
    lab->has_baseline = TRUE;
    return !lab_is_stopped(lab);
}

gboolean lab_is_sealed(const Lab *lab)
{
    return lab->confinement.own_network;
}

gboolean lab_check(Lab *lab, guint worker)
{
    g_autoptr(Trial) trial = lab_try(lab, worker, &(TrialRequest){0});
    g_autofree char *why = find_disagreement(lab, trial);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lab->lock);
    if (why != NULL && !lab_is_stopped(lab)) {
        refuse(lab, "baseline-lost",
               "find what a mutant broke outside the workspace, such as a database",
               "the tests no longer pass on the unchanged code", why);
        g_atomic_int_set(&lab->has_lost_baseline, TRUE);
        g_atomic_int_set(&lab->is_broken, TRUE);
    }
    return why == NULL;
}
