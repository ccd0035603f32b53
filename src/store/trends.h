/* trends.h: the figures of the latest runs and of their suites, in one small file that every run
 * can afford to read. They only feed plots, so every failure is silent. */
#ifndef STORE_TRENDS_H
#define STORE_TRENDS_H

#include "model/result.h"

#include <glib.h>

typedef struct {
    gint64 started_at_us; /* Of the run. */
    gint64 duration_us;
    gint64 peak_memory_bytes;
    guint32 passed, failed;
    Verdict verdict;
} TrendPoint;

typedef struct Trends Trends;

Trends *trends_load(const char *root);
void trends_free(Trends *trends); /* Accepts NULL. */

/* The points (TrendPoint) of `suite`, or for NULL of the runs that were asked for as `run` was:
 * the oldest first, and ending with that of `run`. NULL if there are no earlier ones. */
GArray *trends_until(const Trends *trends, const RunResult *run, const SuiteResult *suite);

/* The history's folder must exist. Adding a run twice is harmless. */
void trends_add(const char *root, const RunResult *run);

#endif
