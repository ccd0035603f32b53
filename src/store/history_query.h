/* history_query.h: the questions that history answers. Answers borrow from it.
 *
 * A test is gone, and left out, once its suite has reported all of its cases without it, or once
 * the latest full run has covered its lane without its suite. */
#ifndef STORE_HISTORY_QUERY_H
#define STORE_HISTORY_QUERY_H

#include "store/history.h"

#include <glib.h>

typedef struct {
    const HistoryTest *test;
    const HistoryRun *run; /* The latest that bears on the question; may be NULL. */
    gint64 amount;
    const char *file; /* NULL, or with `line` the place of a test that only source knows. */
    guint line;
} HistoryAnswer;

/* Each gives HistoryAnswer. */

/* Cases whose latest outcome is a failure, and suites that last broke outside their cases. */
GArray *history_failed(const History *history);
/* Cases not executed since that time, the stalest first. `run` is NULL if they never were. */
GArray *history_stale(const History *history, gint64 since_us);
/* Cases that passed on a retry, or both passed and failed on one content. `amount` counts the
 * times, and the highest come first. */
GArray *history_flaky(const History *history);
/* `amount` is the median of the last few executions, in microseconds; the highest come first. */
GArray *history_slowest(const History *history);
/* The suites and cases that have this name, or else whose name contains it in any letter case. */
GArray *history_named(const History *history, const char *name);

typedef struct {
    const HistoryRun *run;
    guint8 outcome;
    gint64 duration_us;
    gint64 peak_memory_bytes; /* Of a suite. */
} HistoryPoint;

/* The last `most` appearances (HistoryPoint) of a test, the oldest first. */
GArray *history_course(const History *history, const HistoryTest *test, guint most);

#endif
