/* history_view.h: history's answers, for people and as JSON. */
#ifndef REPORT_HISTORY_VIEW_H
#define REPORT_HISTORY_VIEW_H

#include "report/style.h"
#include "store/history_query.h"
#include "store/metric_history.h"

#include <glib.h>

typedef struct {
    Canvas canvas;
    gboolean json;
    guint limit; /* On the entries shown; the rest are counted. */
} HistoryView;

typedef enum {
    HISTORY_LIST_FAILED,
    HISTORY_LIST_STALE,
    HISTORY_LIST_FLAKY,
    HISTORY_LIST_SLOWEST,
} HistoryList;

void history_view_runs(HistoryView *view, const History *history);
void history_view_list(HistoryView *view, HistoryList list, const GArray *answers);
/* A plot of the recent outcomes, times and memory of each answer's test. */
void history_view_courses(HistoryView *view, const History *history, const GArray *answers);

typedef struct {
    const MetricHistory *history;
    const MetricSeries *series;
} MetricTrend;

/* A plot of the recent values of each MetricTrend. */
void history_view_trends(HistoryView *view, const GArray *trends);

#endif
