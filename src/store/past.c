#include "store/past.h"

#include "store/history.h"

typedef struct {
    CasePast past;
    guint known; /* The length of `past.outcomes`. */
    gboolean has_passed;
} Trail;

static GHashTable *table_of_names(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free_key, free_value);
}

/* From a suite's key to a table from the name of each failed case to its Trail. */
static GHashTable *trails_for(const RunResult *run)
{
    GHashTable *suites = table_of_names(g_free, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        if (suite->counts.failed == 0)
            continue;
        GHashTable *trails = table_of_names(NULL, g_free);
        g_hash_table_insert(suites, suite_key(suite->name, suite->params), trails);
        for (guint k = 0; k < suite->report->cases->len; k++) {
            const TestCase *test = report_case(suite->report, k);
            if (test->status == CASE_FAILED)
                g_hash_table_insert(trails, (gpointer)test->name, g_new0(Trail, 1));
        }
    }
    return suites;
}

static gboolean is_settled(const Trail *trail)
{
    return trail->has_passed && trail->known == PAST_OUTCOMES;
}

static void extend(Trail *trail, guint8 outcome, const HistoryRun *run)
{
    gboolean failed = (outcome & OUTCOME_FAILED) != 0;
    if (trail->known < PAST_OUTCOMES)
        trail->past.outcomes[trail->known++] = *(failed                    ? "F"
                                                 : outcome & OUTCOME_FLAKY ? "~"
                                                                           : ".");
    trail->has_passed |= !failed;
    if (!trail->has_passed) {
        trail->past.failing_runs++;
        trail->past.failing_since_us = run->facts.started_at_us;
    }
}

/* `known` gets the tables of the suites of which history has cases. */
static void follow_trails(const History *history, GHashTable *suites, GHashTable *known)
{
    guint count = history->tests->len;
    g_autofree GHashTable **tables = g_new0(GHashTable *, count);
    for (guint id = 0; id < count; id++) {
        const HistoryTest *test = history_test(history, id);
        if (test == NULL || !history_test_is_suite(test))
            continue;
        g_autofree char *key = suite_key(test->name, test->params);
        tables[id] = g_hash_table_lookup(suites, key);
    }
    g_autofree Trail **trails = g_new0(Trail *, count);
    guint open = 0;
    for (guint id = 0; id < count; id++) {
        const HistoryTest *test = history_test(history, id);
        if (test == NULL || history_test_is_suite(test) || tables[test->suite->id] == NULL)
            continue;
        g_hash_table_add(known, tables[test->suite->id]);
        trails[id] = g_hash_table_lookup(tables[test->suite->id], test->name);
        open += trails[id] != NULL;
    }
    for (guint i = 0; i < history->runs->len && open > 0; i++) {
        const HistoryRun *run = history->runs->pdata[i];
        for (HistoryStep step = history_walk(run); history_step(&step);) {
            Trail *trail = trails[step.id];
            if (trail == NULL || !(step.outcome & OUTCOME_EXECUTED) || is_settled(trail))
                continue;
            extend(trail, step.outcome, run);
            open -= is_settled(trail);
        }
    }
}

static void recall_failures(GHashTable *cases, const RunResult *run)
{
    g_autoptr(History) history = history_load(run->root, NULL);
    if (history == NULL)
        return;
    g_autoptr(GHashTable) suites = trails_for(run);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    follow_trails(history, suites, known);
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        g_autofree char *key = suite_key(suite->name, suite->params);
        GHashTable *trails = g_hash_table_lookup(suites, key);
        if (!g_hash_table_contains(known, trails))
            continue;
        for (guint k = 0; k < suite->report->cases->len; k++) {
            TestCase *test = report_case(suite->report, k);
            const Trail *trail = g_hash_table_lookup(trails, test->name);
            if (trail != NULL)
                g_hash_table_insert(cases, test, g_memdup2(&trail->past, sizeof trail->past));
        }
    }
}

Past *past_load(const RunResult *run)
{
    Past *past = g_new(Past, 1);
    *past = (Past){trends_load(run->root), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (run->counts.failed > 0)
        recall_failures(past->cases, run);
    return past;
}

void past_free(Past *past)
{
    if (past == NULL)
        return;
    trends_free(past->trends);
    g_hash_table_unref(past->cases);
    g_free(past);
}

const CasePast *past_of_case(const Past *past, const TestCase *test)
{
    return past != NULL ? g_hash_table_lookup(past->cases, test) : NULL;
}
