/* Reads a suite's `metrics` report after each attempt, and holds the values to its gates. */
#include "engine/guard.h"

#include "base/diag.h"
#include "base/glob.h"
#include "base/vars.h"
#include "engine/freshness.h"
#include "metrics/baseline_file.h"
#include "store/metric_history.h"
#include "store/run_record.h"
#include "tree/path.h"
#include "verdict/metrics.h"
#include "workspace/view_glob.h"

/* What one repetition of the suite measured, after its retries. */
typedef struct {
    GPtrArray *readings; /* For each gate, a GArray of Reading. */
    GPtrArray *findings; /* About the reports themselves. */
    GPtrArray *names;    /* char *: what they hold, if a gate found nothing. */
    gboolean has_report;
} Round;

static const MetricsSetting *setting_of(const GuardedSuite *suite)
{
    return suite->planned->suite->metrics;
}

static Round *round_new(const MetricsSetting *setting)
{
    Round *round = g_new(Round, 1);
    *round = (Round){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), findings_new(),
                     g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < setting->gates->len; i++)
        g_ptr_array_add(round->readings, readings_new());
    return round;
}

static void round_free(gpointer data)
{
    Round *round = data;
    g_ptr_array_unref(round->readings);
    g_ptr_array_unref(round->findings);
    g_ptr_array_unref(round->names);
    g_free(round);
}

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    if (setting_of(suite) != NULL)
        state->suite = g_ptr_array_new_with_free_func(round_free);
    return TRUE;
}

static gboolean enter_attempt(GuardedAttempt *attempt, GuardState *state)
{
    if (state->suite == NULL)
        return TRUE;
    g_autoptr(GError) error = NULL;
    g_autofree char *from = vars_expand_escaped(setting_of(attempt->suite)->from, attempt->job->env,
                                                glob_append_escaped, &error);
    if (from == NULL) {
        findings_add_error(attempt->suite->result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    g_autofree char *folder = glob_escape(attempt->job->cwd);
    g_autofree char *pattern = g_canonicalize_filename(from, folder);
    g_autofree char *reached = view_reach_glob(attempt->suite->view, pattern);
    state->attempt = freshness_new(reached);
    return TRUE;
}

static void read_report(Round *round, const MetricsSetting *setting, const char *path)
{
    g_autoptr(GError) error = NULL;
    Json *json = json_read_file(path, &error);
    if (json == NULL) {
        /* Its folder has another name once the suite is over. */
        const char *place = diag_place(error);
        findings_add(round->findings, FINDING_UNMEASURED, diag_next_step(error),
                     "cannot read the metrics report %s: %s",
                     path_name(place != NULL ? place : path), error->message);
        return;
    }
    g_autoptr(MetricReport) report = metric_report_new(json);
    gboolean lacks_one = FALSE;
    for (guint i = 0; i < setting->gates->len; i++) {
        GArray *readings = round->readings->pdata[i];
        metric_report_find(report, g_array_index(setting->gates, MetricGate, i).name, readings);
        lacks_one |= readings->len == 0;
    }
    if (lacks_one)
        metric_report_list(report, round->names);
}

static Round *read_round(const MetricsSetting *setting, const Freshness *watch)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(g_free);
    freshness_sort(watch, fresh, stale);
    Round *round = round_new(setting);
    round->has_report = fresh->len > 0;
    for (guint i = 0; i < fresh->len; i++)
        read_report(round, setting, fresh->pdata[i]);
    for (guint i = 0; i < round->readings->len; i++)
        readings_number_namesakes(round->readings->pdata[i]);
    if (!round->has_report)
        findings_add(round->findings, FINDING_UNMEASURED,
                     "have the command write it there, or correct `from`",
                     stale->len > 0
                         ? "the metrics report %s is stale: this attempt did not write it"
                         : "the metrics report %s was not written",
                     setting->from);
    return round;
}

static void move_reading(GArray *into, Reading *reading)
{
    g_array_append_val(into, *reading);
    *reading = (Reading){0};
}

/* Values that a retry of a few cases did not measure again still stand. */
static void inherit(Round *round, Round *earlier)
{
    for (guint gate = 0; gate < round->readings->len; gate++) {
        GArray *now = round->readings->pdata[gate];
        GArray *before = earlier->readings->pdata[gate];
        g_autoptr(GHashTable) measured = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < now->len; i++)
            g_hash_table_add(measured, g_array_index(now, Reading, i).name);
        for (guint i = 0; i < before->len; i++) {
            if (!g_hash_table_contains(measured, g_array_index(before, Reading, i).name))
                move_reading(now, &g_array_index(before, Reading, i));
        }
    }
}

static void leave_attempt(GuardedAttempt *attempt, GuardState *state)
{
    g_autoptr(Freshness) watch = state->attempt;
    if (watch == NULL)
        return;
    GPtrArray *rounds = state->suite;
    Round *round = read_round(setting_of(attempt->suite), watch);
    if (attempt->kind == ATTEMPT_RETRY_PART && !round->has_report) {
        round_free(round);
        return;
    }
    if (attempt->kind == ATTEMPT_RETRY_PART)
        inherit(round, rounds->pdata[rounds->len - 1]);
    if (attempt->kind != ATTEMPT_FIRST)
        g_ptr_array_remove_index(rounds, rounds->len - 1);
    g_ptr_array_add(rounds, round);
}

static void report_absent(SuiteResult *result, const MetricGate *gate, GPtrArray *names)
{
    g_autoptr(GError) error = NULL;
    diag_set(&error, "the metrics report has no value named '%s'", gate->name);
    diag_next(&error, "have the benchmark report it");
    if (result->partial) {
        diag_next(&error, "run the suite with no filter");
    } else if (names->len > 0) {
        g_ptr_array_add(names, NULL);
        diag_suggest(&error, gate->name, (const char *const *)names->pdata);
        g_ptr_array_set_size(names, (int)names->len - 1);
    }
    findings_add_error(result->findings, FINDING_UNMEASURED, error);
}

/* Moves all values into the first round, and reports what the first faulty round lacks. */
static Round *gather(const GuardedSuite *suite, const GPtrArray *rounds)
{
    const GArray *gates = setting_of(suite)->gates;
    GPtrArray *findings = suite->result->findings;
    guint before = findings->len;
    Round *all = rounds->pdata[0];
    for (guint i = 0; i < rounds->len; i++) {
        Round *round = rounds->pdata[i];
        if (findings->len == before)
            findings_absorb(findings, round->findings);
        gboolean is_explained = findings->len > before;
        for (guint gate = 0; gate < gates->len; gate++) {
            GArray *readings = round->readings->pdata[gate];
            if (readings->len == 0 && !is_explained)
                report_absent(suite->result, &g_array_index(gates, MetricGate, gate), round->names);
            for (guint n = 0; round != all && n < readings->len; n++)
                move_reading(all->readings->pdata[gate], &g_array_index(readings, Reading, n));
        }
    }
    suite->result->measurements->lacks_values = findings->len > before;
    return all;
}

/* Where the baselines come from. */
typedef struct {
    const GuardedSuite *suite;
    char *key;
    BaselineFile *file;
    MetricHistory *history;
} Past;

static Baselines baselines_of(const MetricGate *gate, const Metric *metric, gpointer data)
{
    Past *past = data;
    const SuiteResult *result = past->suite->result;
    if (setting_of(past->suite)->baseline != NULL)
        return past->file != NULL ? baseline_file_get(past->file, past->key, gate, metric)
                                  : (Baselines){0};
    if (past->history == NULL)
        past->history = metric_history_load(past->suite->run->settings->root, result->name,
                                            result->params, result->measurements->machine);
    return metric_history_baselines(past->history, metric);
}

static void examine(GuardedSuite *suite, const GPtrArray *rounds)
{
    const MetricsSetting *setting = setting_of(suite);
    SuiteResult *result = suite->result;
    g_autofree char *machine = metric_history_this_machine();
    g_autofree char *key = suite_key(result->name, result->params);
    result->measurements = measurements_new(machine);
    Past past = {suite, key};
    MetricEvidence evidence = {setting, (GArray *const *)gather(suite, rounds)->readings->pdata,
                               baselines_of, &past};
    if (result->instrumented) {
        evidence.baselines = NULL;
        g_ptr_array_add(result->notes,
                        g_strdup("no baseline of `metrics` is used or kept under --coverage"));
    } else if (setting->baseline != NULL) {
        g_autoptr(GError) error = NULL;
        g_autofree char *path =
            g_canonicalize_filename(setting->baseline, suite->run->settings->root);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            past.file = baseline_file_read(path, &error);
        if (error != NULL) {
            findings_add_error(result->findings, FINDING_UNMEASURED, error);
            evidence.baselines = NULL;
        }
    }
    verdict_examine_metrics(result, &evidence);
    baseline_file_free(past.file);
    metric_history_free(past.history);
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    g_autoptr(GPtrArray) rounds = state->suite;
    const SuiteResult *result = suite->result;
    if (rounds == NULL || rounds->len == 0 || result->interrupted)
        return;
    /* A suite that could not start says so itself, and a filter may leave nothing to measure. */
    Counts counts = report_counts(result->report);
    if (counts_executed(&counts) == 0 &&
        (result->partial || findings_contain(result->findings, FINDING_NOT_STARTED)))
        return;
    examine(suite, rounds);
}

const Guard guard_metrics = {.enter_suite = enter_suite,
                             .leave_suite = leave_suite,
                             .enter_attempt = enter_attempt,
                             .leave_attempt = leave_attempt};
