#include "store/history_query.h"

#include "store/name_pattern.h"

#include <stdlib.h>
#include <string.h>

enum {
    TIMES_SAMPLED = 5
};

/* Where a test stands. Runs are given by their place from 1, the latest first; 0 is none. */
typedef struct {
    guint32 seen_in;
    guint32 executed_in;
    guint8 outcome; /* In `seen_in`. */
    /* Of a suite. */
    guint32 broke_in;
    guint32 complete_in;
    guint32 complete_as_typed_in; /* In a `run -- CMD`. */
    gboolean is_gone;
} Standing;

static const HistoryRun *run_at(const History *history, guint32 place)
{
    return place > 0 ? history->runs->pdata[place - 1] : NULL;
}

static void take_run(const History *history, guint32 place, Standing *standings)
{
    gboolean is_typed = *run_at(history, place)->facts.typed != '\0';
    for (HistoryStep step = history_walk(run_at(history, place)); history_step(&step);) {
        Standing *standing = &standings[step.id];
        if (standing->seen_in == 0) {
            standing->seen_in = place;
            standing->outcome = step.outcome;
        }
        if (standing->executed_in == 0 && (step.outcome & OUTCOME_EXECUTED))
            standing->executed_in = place;
        if (!(step.outcome & (OUTCOME_BROKE | OUTCOME_COMPLETE)))
            continue;
        guint32 *latest = step.outcome & OUTCOME_BROKE ? &standing->broke_in
                          : is_typed                   ? &standing->complete_as_typed_in
                                                       : &standing->complete_in;
        if (*latest == 0)
            *latest = place;
    }
}

/* Whether the suite has reported all of its cases since the run at `place`. A typed command may
 * choose any of them, so it speaks only for the same command. */
static gboolean was_complete_since(const History *history, const Standing *suite, guint32 place)
{
    guint32 typed_in = suite->complete_as_typed_in;
    return (suite->complete_in > 0 && suite->complete_in < place) ||
           (typed_in > 0 && typed_in < place &&
            strcmp(run_at(history, typed_in)->facts.typed, run_at(history, place)->facts.typed) ==
                0);
}

static void mark_gone_suites(const History *history, Standing *standings)
{
    guint32 place = 1;
    while (place <= history->runs->len && !run_at(history, place)->facts.full)
        place++;
    if (place > history->runs->len)
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) lanes = g_hash_table_new(g_str_hash, g_str_equal);
    for (HistoryStep step = history_walk(run_at(history, place)); history_step(&step);) {
        const HistoryTest *test = history_test(history, step.id);
        if (history_test_is_suite(test)) {
            g_hash_table_add(names, (gpointer)test->name);
            g_hash_table_add(lanes, (gpointer)test->lane);
        }
    }
    for (guint32 id = 0; id < history->tests->len; id++) {
        const HistoryTest *test = history_test(history, id);
        if (standings[id].seen_in > place && history_test_is_suite(test))
            standings[id].is_gone = g_hash_table_contains(lanes, test->lane) &&
                                    !g_hash_table_contains(names, test->name);
    }
}

/* For each id. A free id counts as gone. */
static Standing *take_standings(const History *history)
{
    Standing *standings = g_new0(Standing, history->tests->len + 1);
    for (guint32 place = 1; place <= history->runs->len; place++)
        take_run(history, place, standings);
    mark_gone_suites(history, standings);
    for (guint32 id = 0; id < history->tests->len; id++) {
        Standing *standing = &standings[id];
        if (standing->seen_in == 0) {
            standing->is_gone = TRUE;
            continue;
        }
        const Standing *suite = &standings[history_test(history, id)->suite->id];
        standing->is_gone = suite->is_gone || was_complete_since(history, suite, standing->seen_in);
    }
    return standings;
}

static gboolean is_current_case(const History *history, const Standing *standings, guint32 id)
{
    return !standings[id].is_gone && !history_test_is_suite(history_test(history, id));
}

/* A command that gives no report is its suite's one case, and need not be named twice. */
static gboolean is_own_case(const HistoryTest *test)
{
    return !history_test_is_suite(test) && strcmp(test->name, test->suite->name) == 0;
}

static GArray *answers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(HistoryAnswer));
}

static void answer(GArray *answers, const History *history, guint32 id, guint32 place,
                   gint64 amount)
{
    HistoryAnswer added = {history_test(history, id), run_at(history, place), amount};
    g_array_append_val(answers, added);
}

static int highest_then_by_name(gconstpointer left, gconstpointer right)
{
    const HistoryAnswer *a = left;
    const HistoryAnswer *b = right;
    if (a->amount != b->amount)
        return a->amount > b->amount ? -1 : 1;
    const HistoryTest *x = a->test;
    const HistoryTest *y = b->test;
    if (x->suite != y->suite) {
        int order = strcmp(x->suite->name, y->suite->name);
        return order != 0 ? order : strcmp(x->suite->params, y->suite->params);
    }
    int order = history_test_is_suite(y) - history_test_is_suite(x);
    return order != 0 ? order : strcmp(x->name, y->name);
}

static GArray *sorted(GArray *answers)
{
    g_array_sort(answers, highest_then_by_name);
    return answers;
}

GArray *history_failed(const History *history)
{
    g_autofree Standing *standings = take_standings(history);
    GArray *answers = answers_new();
    for (guint32 id = 0; id < history->tests->len; id++) {
        const Standing *standing = &standings[id];
        if (standing->is_gone)
            continue;
        const HistoryTest *test = history_test(history, id);
        const Standing *suite = &standings[test->suite->id];
        gboolean suite_broke =
            suite->broke_in > 0 && !was_complete_since(history, suite, suite->broke_in);
        if (history_test_is_suite(test) && suite_broke)
            answer(answers, history, id, standing->broke_in, 0);
        else if (!history_test_is_suite(test) && (standing->outcome & OUTCOME_FAILED) &&
                 !(suite_broke && is_own_case(test)))
            answer(answers, history, id, standing->seen_in, 0);
    }
    return sorted(answers);
}

GArray *history_stale(const History *history, gint64 since_us)
{
    g_autofree Standing *standings = take_standings(history);
    GArray *answers = answers_new();
    for (guint32 id = 0; id < history->tests->len; id++) {
        guint32 place = standings[id].executed_in;
        gint64 executed_at_us = place > 0 ? run_at(history, place)->facts.started_at_us : 0;
        if (is_current_case(history, standings, id) && (place == 0 || executed_at_us < since_us))
            answer(answers, history, id, place, -executed_at_us);
    }
    return sorted(answers);
}

typedef struct {
    guint32 times;
    guint32 latest_in;
    guint32 content; /* The one that `outcomes` is about. */
    guint8 outcomes;
} Flakiness;

static int by_content(gconstpointer left, gconstpointer right, gpointer history)
{
    return strcmp(run_at(history, *(const guint32 *)left)->facts.fingerprint,
                  run_at(history, *(const guint32 *)right)->facts.fingerprint);
}

static void take_flakiness(const History *history, guint32 place, guint32 content, Flakiness *all)
{
    for (HistoryStep step = history_walk(run_at(history, place)); history_step(&step);) {
        Flakiness *test = &all[step.id];
        guint8 before = test->content == content ? test->outcomes : 0;
        guint8 outcome = step.outcome & OUTCOME_EXECUTED;
        test->content = content;
        test->outcomes = before | outcome;
        /* A suite's outcome also depends on which of its cases were chosen. */
        gboolean contradicts = before != 0 && before != test->outcomes &&
                               !history_test_is_suite(history_test(history, step.id));
        if (contradicts || (step.outcome & OUTCOME_FLAKY)) {
            test->latest_in = test->times == 0 ? place : MIN(test->latest_in, place);
            test->times++;
        }
    }
}

GArray *history_flaky(const History *history)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 place = 1; place <= history->runs->len; place++)
        g_array_append_val(places, place);
    g_array_sort_with_data(places, by_content, (gpointer)history);

    g_autofree Flakiness *all = g_new0(Flakiness, history->tests->len + 1);
    guint32 content = 0;
    const char *previous = "";
    for (guint i = 0; i < places->len; i++) {
        guint32 place = g_array_index(places, guint32, i);
        const char *fingerprint = run_at(history, place)->facts.fingerprint;
        if (*fingerprint == '\0' || strcmp(fingerprint, previous) != 0)
            content++;
        previous = fingerprint;
        take_flakiness(history, place, content, all);
    }

    g_autofree Standing *standings = take_standings(history);
    GArray *answers = answers_new();
    for (guint32 id = 0; id < history->tests->len; id++) {
        if (all[id].times > 0 && is_current_case(history, standings, id))
            answer(answers, history, id, all[id].latest_in, all[id].times);
    }
    /* A suite is named only if no case accounts for its flakiness, as after a crash. */
    for (guint32 id = 0; id < history->tests->len; id++) {
        if (all[id].times > 0 && !history_test_is_suite(history_test(history, id)))
            all[history_test(history, id)->suite->id].times = 0;
    }
    for (guint32 id = 0; id < history->tests->len; id++) {
        if (all[id].times > 0 && !standings[id].is_gone &&
            history_test_is_suite(history_test(history, id)))
            answer(answers, history, id, all[id].latest_in, all[id].times);
    }
    return sorted(answers);
}

typedef struct {
    guint32 ticks[TIMES_SAMPLED];
    guint32 count;
} Samples;

static int rising(const void *left, const void *right)
{
    guint32 a = *(const guint32 *)left;
    guint32 b = *(const guint32 *)right;
    return (a > b) - (a < b);
}

static void take_samples(const History *history, HistoryRun *run, Samples *all)
{
    const guint8 *times = NULL;
    for (HistoryStep step = history_walk(run); history_step(&step);) {
        Samples *samples = &all[step.id];
        if (samples->count == TIMES_SAMPLED || !(step.outcome & OUTCOME_EXECUTED))
            continue;
        if (times == NULL && (times = history_times(history, run)) == NULL)
            return;
        samples->ticks[samples->count++] = record_number_at(times, step.index);
    }
}

GArray *history_slowest(const History *history)
{
    g_autofree Standing *standings = take_standings(history);
    g_autofree Samples *all = g_new0(Samples, history->tests->len + 1);
    for (guint32 id = 0; id < history->tests->len; id++)
        all[id].count = is_current_case(history, standings, id) ? 0 : TIMES_SAMPLED;
    for (guint i = 0; i < history->runs->len; i++)
        take_samples(history, history->runs->pdata[i], all);

    GArray *answers = answers_new();
    for (guint32 id = 0; id < history->tests->len; id++) {
        Samples *samples = &all[id];
        if (samples->count == 0 || !is_current_case(history, standings, id))
            continue;
        qsort(samples->ticks, samples->count, sizeof samples->ticks[0], rising);
        answer(answers, history, id, standings[id].executed_in,
               (gint64)samples->ticks[(samples->count - 1) / 2] * RECORD_TICK_US);
    }
    return sorted(answers);
}

GArray *history_named(const History *history, const char *name)
{
    GArray *answers = answers_new();
    for (guint32 id = 0; id < history->tests->len; id++) {
        const HistoryTest *test = history_test(history, id);
        if (test != NULL && strcmp(test->name, name) == 0 && !is_own_case(test))
            answer(answers, history, id, 0, 0);
    }
    if (answers->len > 0)
        return sorted(answers);
    g_autoptr(NamePattern) pattern = name_pattern_new(name);
    for (guint32 id = 0; id < history->tests->len; id++) {
        const HistoryTest *test = history_test(history, id);
        if (test != NULL && name_pattern_matches(pattern, test->name) && !is_own_case(test))
            answer(answers, history, id, 0, 0);
    }
    return sorted(answers);
}

static gboolean find_index(const HistoryRun *run, guint32 id, guint32 *index)
{
    const guint8 *ranges = g_bytes_get_data(run->ranges, NULL);
    *index = 0;
    for (gsize i = 0; *index < run->count; i += 2) {
        guint32 offset = id - record_number_at(ranges, i);
        guint32 count = record_number_at(ranges, i + 1);
        *index += MIN(offset, count);
        if (offset < count)
            return TRUE;
    }
    return FALSE;
}

static gint64 peak_of(const History *history, const HistoryRun *run, const HistoryTest *suite)
{
    gsize suites_before = 0;
    for (HistoryStep step = history_walk(run); history_step(&step) && step.id != suite->id;)
        suites_before += history_test_is_suite(history_test(history, step.id)) ? 1 : 0;
    gsize size;
    const guint8 *peaks = g_bytes_get_data(run->peaks, &size);
    return suites_before < size / sizeof(guint32)
               ? (gint64)record_number_at(peaks, suites_before) * 1024
               : 0;
}

GArray *history_course(const History *history, const HistoryTest *test, guint most)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(HistoryPoint));
    for (guint i = 0; i < history->runs->len && points->len < most; i++) {
        HistoryRun *run = history->runs->pdata[i];
        guint32 index;
        if (!find_index(run, test->id, &index))
            continue;
        const guint8 *outcomes = g_bytes_get_data(run->outcomes, NULL);
        const guint8 *times = history_times(history, run);
        HistoryPoint point = {
            .run = run,
            .outcome = outcomes[index],
            .duration_us =
                times != NULL ? (gint64)record_number_at(times, index) * RECORD_TICK_US : 0,
            .peak_memory_bytes = history_test_is_suite(test) ? peak_of(history, run, test) : 0,
        };
        g_array_prepend_val(points, point);
    }
    return points;
}
