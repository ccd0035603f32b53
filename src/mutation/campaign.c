#include "mutation/campaign.h"

#include "mutation/lenient.h"

enum {
    MOST_UNPROVEN = 20,
};

static char *test_key(const char *suite, const char *name)
{
    return g_strconcat(suite, "\n", name, NULL);
}

static void list_tests(Campaign *campaign)
{
    const GPtrArray *suites = lab_reference(campaign->lab)->run->suites;
    for (guint i = 0; i < suites->len; i++) {
        const SuiteResult *suite = suites->pdata[i];
        for (guint n = 0; n < suite->report->cases->len; n++) {
            const TestCase *test = report_case(suite->report, n);
            g_autofree char *key = test_key(suite->id, test->name);
            if (test->status == CASE_PASSED && !g_hash_table_contains(campaign->tests, key))
                g_hash_table_insert(
                    campaign->tests, g_steal_pointer(&key),
                    mutation_result_add_test(campaign->result, suite->id, test->name));
        }
    }
}

/* An answered survivor is no cause for alarm on the progress line. */
static MutantStatus counted_as(const Mutant *mutant, MutantStatus status)
{
    gboolean escaped = status == MUTANT_SURVIVED || status == MUTANT_UNREACHED;
    return escaped && mutant->excuse != NULL ? MUTANT_SUPPRESSED : status;
}

void campaign_decide(Campaign *campaign, Mutant *mutant, MutantStatus status, const char *reason)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    campaign->counts[counted_as(mutant, mutant->status)]--;
    campaign->counts[counted_as(mutant, status)]++;
    mutant->status = status;
    if (mutant->engine == MUTANT_ENGINE_NONE)
        mutant->engine = MUTANT_ENGINE_NAIVE;
    g_autofree char *earlier = mutant->reason;
    mutant->reason = g_strdup(reason);
}

static void take_entry(Campaign *campaign, Mutant *mutant, const LedgerEntry *entry)
{
    campaign_decide(campaign, mutant, entry->status, entry->reason);
    mutant->duration_us = entry->duration_us;
    mutant->engine = entry->engine;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    for (guint i = 0; i + 1 < entry->killers->len; i += 2) {
        const char *suite = entry->killers->pdata[i];
        const char *name = entry->killers->pdata[i + 1];
        mutant_add_killer(mutant, name);
        if (i == 0)
            killers_learn(campaign->killers, mutant, suite, name);
        g_autofree char *key = test_key(suite, name);
        MutationTest *test = g_hash_table_lookup(campaign->tests, key);
        if (test != NULL)
            test->kills++;
    }
}

void campaign_begin(Campaign *campaign)
{
    MutationResult *result = campaign->result;
    g_mutex_init(&campaign->lock);
    campaign->killers = killers_new(lab_reference(campaign->lab)->run);
    campaign->tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    campaign->least_us = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    campaign->unproven = g_ptr_array_new();
    mutation_result_count(result, campaign->counts);
    if (campaign->by_test)
        list_tests(campaign);
    guint resumed = 0;
    for (guint i = 0; i < result->mutants->len; i++) {
        const LedgerEntry *entry = ledger_find(campaign->ledger, result->mutants->pdata[i]);
        if (entry != NULL)
            take_entry(campaign, result->mutants->pdata[i], entry);
        resumed += entry != NULL;
    }
    if (resumed > 0)
        g_ptr_array_add(result->notes,
                        g_strdup_printf("resumed: %u of the results are those of an interrupted "
                                        "run on the same files; --fresh runs them again",
                                        resumed));
}

void campaign_end(Campaign *campaign)
{
    gboolean is_cut_short = lab_is_stopped(campaign->lab);
    LabEnding ending = lab_close(campaign->lab);
    for (guint i = 0; ending == LAB_LOST_BASELINE && i < campaign->unproven->len; i++) {
        Mutant *mutant = campaign->unproven->pdata[i];
        campaign_decide(campaign, mutant, MUTANT_UNMEASURED,
                        "by then, the tests may have failed without it");
        g_clear_pointer(&mutant->killed_by, g_ptr_array_unref);
    }
    /* A test that has killed nothing so far may not have met its mutant. */
    if (is_cut_short)
        g_ptr_array_set_size(campaign->result->tests, 0);
    gboolean can_resume = is_cut_short && ending != LAB_SOURCE_CHANGED;
    ledger_close(campaign->ledger, can_resume);
    if (can_resume)
        g_ptr_array_add(campaign->result->notes, g_strdup("the same command goes on from here"));
    g_ptr_array_unref(campaign->unproven);
    killers_free(campaign->killers);
    g_hash_table_unref(campaign->tests);
    g_hash_table_unref(campaign->least_us);
    g_mutex_clear(&campaign->lock);
}

/* A crash that names no case is the suite's own kill. */
static void add_killers(const RunResult *run, GPtrArray *killers)
{
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        if (suite->verdict != VERDICT_FAILED)
            continue;
        for (guint n = 0; n < suite->report->cases->len; n++) {
            const TestCase *test = report_case(suite->report, n);
            if (test->status == CASE_FAILED) {
                g_ptr_array_add(killers, suite->id);
                g_ptr_array_add(killers, (gpointer)test->name);
            }
        }
        if (suite->counts.failed == 0) {
            g_ptr_array_add(killers, suite->id);
            g_ptr_array_add(killers, suite->id);
        }
    }
}

static void prove(Campaign *campaign)
{
    g_ptr_array_set_size(campaign->unproven, 0);
    ledger_commit(campaign->ledger);
}

/* Says whether it is time to check the baseline. */
static gboolean record(Campaign *campaign, Mutant *mutant, const LedgerEntry *entry,
                       const Trial *trial)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    /* A hang may yet be tried again, with more time. */
    if (entry->status != MUTANT_UNMEASURED && !trial->spent_cpu)
        ledger_add(campaign->ledger, mutant, entry);
    if (lab_is_sealed(campaign->lab) ||
        (trial->outcome == TRIAL_PASSED && entry->reason == NULL && !trial->by_first)) {
        prove(campaign);
        return FALSE;
    }
    if (trial->outcome == TRIAL_PASSED)
        return FALSE;
    g_ptr_array_add(campaign->unproven, mutant);
    return campaign->unproven->len == MOST_UNPROVEN;
}

void campaign_settle(Campaign *campaign, guint worker, Mutant *mutant, const Trial *trial)
{
    static const MutantStatus statuses[] = {
        [TRIAL_UNMEASURED] = MUTANT_UNMEASURED,
        [TRIAL_PASSED] = MUTANT_SURVIVED,
        [TRIAL_FAILED] = MUTANT_KILLED,
        [TRIAL_NOT_BUILT] = MUTANT_UNCOMPILABLE,
        [TRIAL_HUNG] = MUTANT_HUNG,
    };
    if (lab_is_stopped(campaign->lab))
        return;
    g_autoptr(GPtrArray) killers = g_ptr_array_new();
    if (trial->outcome == TRIAL_FAILED)
        add_killers(trial->run, killers);
    /* A test that an assumption now skips has seen the mutant, and has let it pass. */
    g_autofree char *difference = trial->outcome == TRIAL_PASSED && !trial->by_first
                                      ? trial_difference(lab_reference(campaign->lab), trial)
                                      : NULL;
    LedgerEntry entry = {statuses[trial->outcome], difference != NULL ? difference : trial->reason,
                         killers, trial->duration_us,
                         trial->is_woven ? MUTANT_ENGINE_SCHEMATA : MUTANT_ENGINE_NAIVE};
    take_entry(campaign, mutant, &entry);
    if (record(campaign, mutant, &entry, trial) && lab_check(campaign->lab, worker)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
        prove(campaign);
    }
}

void campaign_enter(Campaign *campaign, Mutant *mutant, const LedgerEntry *entry)
{
    if (lab_is_stopped(campaign->lab))
        return;
    take_entry(campaign, mutant, entry);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    ledger_add(campaign->ledger, mutant, entry);
    prove(campaign);
}

static void note_cost(Campaign *campaign, const MutantFile *file, const Trial *trial)
{
    if (trial->outcome != TRIAL_PASSED && trial->outcome != TRIAL_FAILED)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    const gint64 *least_us = g_hash_table_lookup(campaign->least_us, file);
    if (least_us == NULL || trial->cost.cpu_us < *least_us)
        g_hash_table_insert(campaign->least_us, (gpointer)file,
                            g_memdup2(&trial->cost.cpu_us, sizeof *least_us));
}

gint64 campaign_extra_cpu(Campaign *campaign, const MutantFile *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    const gint64 *least_us = g_hash_table_lookup(campaign->least_us, file);
    gint64 usual_us = lab_reference(campaign->lab)->cost.cpu_us;
    return least_us != NULL ? MAX(*least_us - usual_us, 0) : 0;
}

static Trial *try_content(Campaign *campaign, guint worker, const MutantFile *file, GBytes *content,
                          TrialRequest request)
{
    request.edits = &(TrialEdit){file->path, content};
    request.edit_count = 1;
    return lab_try(campaign->lab, worker, &request);
}

Trial *campaign_try(Campaign *campaign, guint worker, const MutantFile *file, GBytes *content,
                    const TrialRequest *request)
{
    g_autoptr(GBytes) lenient = lenient_at_once(file, content);
    Trial *trial = try_content(campaign, worker, file, lenient, *request);
    g_autoptr(GBytes) more_lenient = lenient_after(file, content, trial);
    if (more_lenient != NULL) {
        trial_free(trial);
        trial = try_content(campaign, worker, file, more_lenient, *request);
    }
    note_cost(campaign, file, trial);
    return trial;
}

GPtrArray *campaign_select(const Campaign *campaign, MutantStatus status)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < campaign->result->mutants->len; i++) {
        Mutant *mutant = campaign->result->mutants->pdata[i];
        if (mutant->status == status)
            g_ptr_array_add(selected, mutant);
    }
    return selected;
}

void campaign_tally(Campaign *campaign, GString *line)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&campaign->lock);
    const char *separator = "  ";
    for (MutantStatus status = MUTANT_KILLED; status < MUTANT_STATUS_COUNT; status++) {
        if (campaign->counts[status] == 0)
            continue;
        g_string_append_printf(line, "%s%u %s", separator, campaign->counts[status],
                               mutant_status_name(status));
        separator = ", ";
    }
}
