#include "drivers/suggest.h"

#include <string.h>

enum {
    RUNS_CONSIDERED = 10
};

#define MIB ((gint64)1 << 20)

/* Of one suite under one choice of parameters. */
typedef struct {
    guint runs;
    gboolean counts_now; /* The run at hand is one of those. */
    guint executed;
    gint64 peak_bytes;
} Tally;

static void tally_suites(const History *history, const HistoryRun *run, Tally *tallies)
{
    gsize size;
    const guint8 *peaks = g_bytes_get_data(run->peaks, &size);
    gsize number = 0;
    for (HistoryStep step = history_walk(run); history_step(&step);) {
        if (!history_test_is_suite(history_test(history, step.id)))
            continue;
        gint64 peak_kib = number < size / sizeof(guint32) ? record_number_at(peaks, number) : 0;
        number++;
        Tally *tally = &tallies[step.id];
        tally->counts_now = (step.outcome & OUTCOME_PASSED) && (step.outcome & OUTCOME_COMPLETE) &&
                            !(step.outcome & OUTCOME_INSTRUMENTED) && tally->runs < RUNS_CONSIDERED;
        if (tally->counts_now) {
            tally->runs++;
            tally->peak_bytes = MAX(tally->peak_bytes, peak_kib * 1024);
        }
    }
}

/* A floor counts the cases of the latest run, less those that any recent run skipped. */
static void tally_cases(const History *history, const HistoryRun *run, Tally *tallies)
{
    for (HistoryStep step = history_walk(run); history_step(&step);) {
        const HistoryTest *test = history_test(history, step.id);
        Tally *suite = &tallies[test->suite->id];
        Tally *own = &tallies[step.id];
        if (history_test_is_suite(test) || !suite->counts_now)
            continue;
        gboolean is_executed = (step.outcome & OUTCOME_EXECUTED) != 0;
        if (suite->runs == 1 && is_executed) {
            own->executed = 1;
            suite->executed++;
        } else if (!is_executed) {
            suite->executed -= own->executed;
            own->executed = 0;
        }
    }
}

/* From a suite's name to the Tally of all its choices of parameters. */
static GHashTable *tally_by_name(const History *history)
{
    g_autofree Tally *tallies = g_new0(Tally, history->tests->len);
    for (guint i = 0; i < history->runs->len; i++) {
        const HistoryRun *run = history->runs->pdata[i];
        /* `run -- CMD` may have a suite's name, and other tests. */
        if (*run->facts.typed != '\0')
            continue;
        tally_suites(history, run, tallies);
        tally_cases(history, run, tallies);
    }
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint id = 0; id < history->tests->len; id++) {
        if (tallies[id].runs == 0)
            continue;
        const char *name = history_test(history, id)->name;
        Tally *sum = g_hash_table_lookup(by_name, name);
        if (sum == NULL) {
            g_hash_table_insert(by_name, (gpointer)name, g_memdup2(&tallies[id], sizeof(Tally)));
            continue;
        }
        sum->runs += tallies[id].runs;
        sum->executed = MIN(sum->executed, tallies[id].executed);
        sum->peak_bytes = MAX(sum->peak_bytes, tallies[id].peak_bytes);
    }
    return by_name;
}

/* The peak with that share of it on top, but no less than `least_room`, as a round figure. */
static gint64 budget_above(gint64 peak, gint64 divisor, gint64 least_room)
{
    gint64 budget = peak + MAX(peak / divisor, least_room);
    gint64 step = budget > 500 * MIB ? 50 * MIB : 10 * MIB;
    return (budget + step - 1) / step * step;
}

/* How many tests it has depends on the variables of the machine. */
static gboolean is_conditional(const Suite *suite)
{
    return suite->requires_env != NULL || suite->optional.requires_env != NULL;
}

static SuiteSuggestion suggest_for(const Suite *suite, const Tally *tally)
{
    SuiteSuggestion suggestion = {suite, tally->runs, .peak_bytes = tally->peak_bytes};
    gboolean is_one_case = suite->runner == NULL && tally->executed == 1;
    if (!is_one_case && suite->optional.filter == NULL)
        suggestion.min_tests = tally->executed;
    /* History has the largest process only. */
    if (tally->peak_bytes > 0 && suite->memory.figure == OS_MEMORY_PROCESS) {
        suggestion.warn_bytes = budget_above(tally->peak_bytes, 4, 32 * MIB);
        suggestion.fail_bytes = budget_above(tally->peak_bytes, 2, 64 * MIB);
    }
    return suggestion;
}

Suggestions suggest_from_history(const Settings *settings, const History *history)
{
    Suggestions all = {g_array_new(FALSE, FALSE, sizeof(SuiteSuggestion)),
                       g_array_new(FALSE, FALSE, sizeof(LaneSuggestion))};
    g_autoptr(GHashTable) by_name = tally_by_name(history);
    g_autoptr(GHashTable) lane_floors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        const Tally *tally = g_hash_table_lookup(by_name, suite->name);
        if (tally == NULL || !g_hash_table_add(seen, suite->name))
            continue;
        SuiteSuggestion suggestion = suggest_for(suite, tally);
        if (suggestion.min_tests > 0 || suggestion.warn_bytes > 0)
            g_array_append_val(all.suites, suggestion);
        guint floor = GPOINTER_TO_UINT(g_hash_table_lookup(lane_floors, suite->lane));
        floor += is_conditional(suite) ? 0 : tally->executed;
        g_hash_table_insert(lane_floors, (gpointer)suite->lane, GUINT_TO_POINTER(floor));
    }
    for (guint i = 0; i < settings->lanes->len; i++) {
        const Lane *lane = settings->lanes->pdata[i];
        LaneSuggestion suggestion = {lane,
                                     GPOINTER_TO_UINT(g_hash_table_lookup(lane_floors, lane))};
        if (suggestion.min_tests > 0 && strcmp(lane->name, "default") != 0)
            g_array_append_val(all.lanes, suggestion);
    }
    return all;
}

void suggestions_clear(Suggestions *suggestions)
{
    g_array_unref(suggestions->suites);
    g_array_unref(suggestions->lanes);
}
