#include "drivers/run_history.h"

#include "store/baseline.h"
#include "store/durations.h"
#include "store/history_query.h"
#include "store/past.h"
#include "tree/find.h"
#include "verdict/wording.h"

#include <string.h>

struct RunHistory {
    const Settings *settings;
    Durations *durations; /* NULL when there is no order to choose. */
    Baseline *baseline;
    Past *past;
    gboolean has_shards; /* Of this run, so its cases are on record already. */

    /* From a suite's key to the names of its failed cases: none if it failed as a whole. */
    GHashTable *failures;
    GError *failures_error;
};

static void add_failure(GHashTable *failures, const HistoryTest *test)
{
    g_autofree char *key = suite_key(test->suite->name, test->suite->params);
    GPtrArray *names = g_hash_table_lookup(failures, key);
    /* The suite's own entry comes before those of its cases. */
    gboolean is_whole =
        names != NULL ? names->len == 0 : strcmp(test->name, test->suite->name) == 0;
    if (names == NULL) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(failures, g_steal_pointer(&key), names);
    }
    if (test_name_is_masked(test->name))
        g_ptr_array_set_size(names, 0);
    else if (!is_whole)
        g_ptr_array_add(names, g_strdup(test->name));
}

static GHashTable *load_failures(const char *root, GError **error)
{
    g_autoptr(History) history = history_load(root, error);
    if (history == NULL)
        return NULL;
    GHashTable *failures =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) answers = history_failed(history);
    for (guint i = 0; i < answers->len; i++)
        add_failure(failures, g_array_index(answers, HistoryAnswer, i).test);
    return failures;
}

RunHistory *run_history_new(const Settings *settings, gboolean wants_failures)
{
    RunHistory *history = g_new0(RunHistory, 1);
    history->settings = settings;
    history->durations = durations_load(settings->root);
    if (wants_failures)
        history->failures = load_failures(settings->root, &history->failures_error);
    return history;
}

void run_history_free(RunHistory *history)
{
    if (history == NULL)
        return;
    durations_free(history->durations);
    baseline_free(history->baseline);
    past_free(history->past);
    g_clear_pointer(&history->failures, g_hash_table_unref);
    g_clear_error(&history->failures_error);
    g_free(history);
}

void run_history_recall(const Suite *suite, SuitePast *past, gpointer data)
{
    const RunHistory *history = data;
    /* Short suites are not stored, so one that is unknown counts as short. */
    past->duration_us = MAX(durations_of(history->durations, suite->name, suite->params), 1);
    past->peak_bytes = durations_peak_of(history->durations, suite->name, suite->params);
    past->failed = history->failures_error != NULL;
    if (history->failures == NULL)
        return;
    g_autofree char *key = suite_key(suite->name, suite->params);
    GPtrArray *names = g_hash_table_lookup(history->failures, key);
    past->failed = names != NULL;
    past->failed_names = names != NULL ? g_ptr_array_ref(names) : NULL;
}

/* Runs are compared only if their file, branch and parameters agree. */
static char *variant_of(const Settings *settings, const RunResult *run)
{
    GString *variant = g_string_new(run->branch);
    if (settings->file != NULL) {
        g_autofree char *name = g_path_get_basename(settings->file);
        g_string_append_printf(variant, "\n%s", name);
    }
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        if (suite->params != NULL && *suite->params != '\0')
            g_hash_table_add(distinct, suite->params);
    }
    g_autoptr(GList) choices = g_list_sort(g_hash_table_get_keys(distinct), (GCompareFunc)strcmp);
    for (const GList *choice = choices; choice != NULL; choice = choice->next)
        g_string_append_printf(variant, "\n%s", (const char *)choice->data);
    return g_string_free(variant, FALSE);
}

static void report_loss(RunResult *run, const Vanished *loss)
{
    guint count = loss->names->len;
    g_autofree char *names = wording_list((const char *const *)loss->names->pdata, count);
    findings_add(run->findings, FINDING_TESTS_VANISHED,
                 "find out why; if they went on purpose: proctor history reset-baseline",
                 "%u test%s of the last passed full run %s gone%s: %s", count,
                 wording_plural(count), count == 1 ? "is" : "are",
                 loss->suite_is_gone ? ", with the suite" : "", names)
        ->suite = g_strdup(loss->suite);
}

/* --failed runs only the chosen parameters, since each choice may have its own build and host. */
static void note_failures_of_other_parameters(const RunHistory *history, RunResult *run)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) varied = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < history->settings->suites->len; i++) {
        const Suite *suite = history->settings->suites->pdata[i];
        g_hash_table_add(chosen, suite_key(suite->name, suite->params));
        if (suite->params != NULL)
            g_hash_table_add(varied, suite->name);
    }
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->failures);
    for (char *key; g_hash_table_iter_next(&each, (gpointer *)&key, NULL);) {
        g_autofree char *name = g_strndup(key, strcspn(key, "["));
        if (key[strlen(name)] != '\0' && !g_hash_table_contains(chosen, key) &&
            g_hash_table_contains(varied, name))
            g_ptr_array_add(others, key);
    }
    if (others->len == 0)
        return;
    tree_sort_paths(others);
    g_autofree char *list = wording_list((const char *const *)others->pdata, others->len);
    g_ptr_array_add(run->notes, g_strdup_printf("--failed left out what failed with other "
                                                "parameters; choose them with -p: %s",
                                                list));
}

void run_history_compare(RunHistory *history, RunResult *run)
{
    if (history->failures != NULL)
        note_failures_of_other_parameters(history, run);
    if (history->failures_error != NULL)
        g_ptr_array_add(run->notes, g_strdup_printf("--failed ran everything: %s",
                                                    history->failures_error->message));
    /* A command's words may choose any tests, under a name that a suite of the project has too. */
    if (run->typed != NULL)
        return;
    g_autofree char *variant = variant_of(history->settings, run);
    history->baseline = baseline_load(history->settings->root, variant);
    g_autoptr(GArray) losses = baseline_compare(history->baseline, run);
    for (guint i = 0; i < losses->len; i++)
        report_loss(run, &g_array_index(losses, Vanished, i));
}

void run_history_leave_cases_to_shards(RunHistory *history)
{
    history->has_shards = TRUE;
}

void run_history_look_back(RunHistory *history, RunResult *run)
{
    run->past = history->past = past_load(run);
}

void run_history_record(RunHistory *history, const RunResult *run)
{
    /* A reused suite was not measured, so it is no news of its cases or its time. */
    g_autoptr(GPtrArray) measured = g_ptr_array_sized_new(run->suites->len);
    gboolean knows_all_cases = TRUE;
    for (guint i = 0; i < run->suites->len; i++) {
        SuiteResult *suite = run->suites->pdata[i];
        if (!suite->reused && !history->has_shards)
            g_ptr_array_add(measured, suite);
        knows_all_cases &= !(suite->reused && suite->partial);
    }
    RunResult news = *run;
    news.suites = measured;
    news.full &= measured->len == run->suites->len;
    if (!history_add(history->settings->root, &news, NULL))
        return;
    if (history->baseline != NULL && knows_all_cases)
        baseline_advance(history->baseline, run);
    durations_update(history->durations, &news);
}
