/* history.h: every run's outcomes, kept in .proctor/history.
 *
 * A run only leaves a small file there. Those files are folded into an SQLite database when enough
 * have gathered, or when history is loaded. Nothing here waits for a writer or for the disk.
 * What each run needs to know is kept apart from the database: see baseline.h and durations.h. */
#ifndef STORE_HISTORY_H
#define STORE_HISTORY_H

#include "store/run_record.h"

#include <glib.h>

/* Adding a run twice is harmless. */
gboolean history_add(const char *root, const RunResult *run, GError **error);

/* A case, or a suite itself. */
typedef struct HistoryTest {
    guint32 id;
    const struct HistoryTest *suite; /* Itself, for a suite. */
    const char *name;
    guint64 hash;              /* Of the name; set only for folding. */
    const char *params, *lane; /* Of a suite; NULL for a case. */
} HistoryTest;

typedef struct {
    RunFacts facts;
    /* The run's tests, by rising id. */
    guint32 count;
    GBytes *ranges;   /* Pairs of numbers: a first id, and how many follow one another from it. */
    GBytes *outcomes; /* A byte for each test. */
    GBytes *peaks;    /* A number for each suite among them, in KiB. */
    GBytes *times;    /* NULL until history_times() has fetched it. */
} HistoryRun;

typedef struct {
    GPtrArray *runs;  /* HistoryRun *, the latest first. */
    GPtrArray *tests; /* HistoryTest * by id; NULL where an id is free. */

    GStringChunk *strings;
    struct HistoryDb *db;
} History;

/* All that is known now. Fails if the database cannot be read; a damaged one is also set aside. */
History *history_load(const char *root, GError **error);
void history_free(History *history); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* A number of ticks for each of the run's tests; NULL if they cannot be read. */
const guint8 *history_times(const History *history, HistoryRun *run);

/* Steps through a run's tests:
 *     for (HistoryStep step = history_walk(run); history_step(&step);) use step.id ... */
typedef struct {
    guint32 id;
    guint32 index; /* Among the run's tests. */
    guint8 outcome;

    const guint8 *next_range, *outcomes;
    guint32 range_end, count;
} HistoryStep;

static inline HistoryStep history_walk(const HistoryRun *run)
{
    return (HistoryStep){.index = G_MAXUINT32,
                         .next_range = g_bytes_get_data(run->ranges, NULL),
                         .outcomes = g_bytes_get_data(run->outcomes, NULL),
                         .count = run->count};
}

static inline gboolean history_step(HistoryStep *step)
{
    if (++step->index == step->count)
        return FALSE;
    if (++step->id >= step->range_end) {
        step->id = record_number_at(step->next_range, 0);
        step->range_end = step->id + record_number_at(step->next_range, 1);
        step->next_range += 2 * sizeof(guint32);
    }
    step->outcome = step->outcomes[step->index];
    return TRUE;
}

static inline const HistoryTest *history_test(const History *history, guint32 id)
{
    return history->tests->pdata[id];
}

static inline gboolean history_test_is_suite(const HistoryTest *test)
{
    return test->suite == test;
}

#endif
