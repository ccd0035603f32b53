#include "report/progress.h"

#include "base/escape.h"
#include "base/units.h"
#include "report/phrase.h"

enum {
    MOST_RUNNING_NAMED = 4,
    SHORTEST_FORECAST_US = 1000,
    LONG_ACTIVITY_US = 2 * G_USEC_PER_SEC,
};

struct Progress {
    gint64 began_us;
    guint planned;
    guint finished;
    Counts counts;
    char *activity;
    char *told_activity; /* A build of several commands is told of once. */
    gint64 activity_due_us;
    GPtrArray *running;    /* Ids, the oldest first. */
    GHashTable *forecasts; /* From the id of each unfinished suite that takes time, to Forecast. */
    guint jobs;
};

typedef struct {
    gint64 expected_us;
    gint64 started_us; /* 0: not yet. */
} Forecast;

Progress *progress_new(void)
{
    Progress *progress = g_new0(Progress, 1);
    progress->began_us = g_get_monotonic_time();
    progress->running = g_ptr_array_new_with_free_func(g_free);
    progress->forecasts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return progress;
}

void progress_free(Progress *progress)
{
    g_free(progress->activity);
    g_free(progress->told_activity);
    g_ptr_array_unref(progress->running);
    g_hash_table_unref(progress->forecasts);
    g_free(progress);
}

static void take_plan(Progress *progress, const Event *event)
{
    progress->planned = event->planned != NULL ? event->planned->len : 0;
    progress->jobs = event->jobs;
    g_hash_table_remove_all(progress->forecasts);
    for (guint i = 0; event->expected_us != NULL && i < progress->planned; i++) {
        Forecast forecast = {event->expected_us[i]};
        if (forecast.expected_us >= SHORTEST_FORECAST_US)
            g_hash_table_insert(progress->forecasts, g_strdup(event->planned->pdata[i]),
                                g_memdup2(&forecast, sizeof forecast));
    }
}

static void note_start(Progress *progress, const char *suite_id)
{
    if (g_ptr_array_find_with_equal_func(progress->running, suite_id, g_str_equal, NULL))
        return;
    g_ptr_array_add(progress->running, g_strdup(suite_id));
    Forecast *forecast = g_hash_table_lookup(progress->forecasts, suite_id);
    if (forecast != NULL)
        forecast->started_us = g_get_monotonic_time();
}

/* The work shared among the jobs, and no less than the longest suite has to go. */
static gint64 time_left(const Progress *progress)
{
    gint64 now = g_get_monotonic_time();
    gint64 sum = 0;
    gint64 longest = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, progress->forecasts);
    for (gpointer value; g_hash_table_iter_next(&each, NULL, &value);) {
        const Forecast *forecast = value;
        gint64 spent = forecast->started_us != 0 ? now - forecast->started_us : 0;
        gint64 left = MAX(forecast->expected_us - spent, 0);
        sum += left;
        longest = MAX(longest, left);
    }
    return MAX(longest, sum / MAX(progress->jobs, 1));
}

void progress_follow(Progress *progress, const Event *event)
{
    guint index;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
    case EVENT_REPLANNED:
        take_plan(progress, event);
        break;
    case EVENT_ACTIVITY:
        g_free(progress->activity);
        progress->activity = g_strdup(event->text);
        progress->activity_due_us = g_get_monotonic_time() + LONG_ACTIVITY_US;
        break;
    case EVENT_SUITE_STARTED:
        note_start(progress, event->suite_id);
        break;
    case EVENT_SUITE_FINISHED:
        progress->finished++;
        g_hash_table_remove(progress->forecasts, event->suite->id);
        counts_add(&progress->counts, &event->suite->counts);
        if (g_ptr_array_find_with_equal_func(progress->running, event->suite->id, g_str_equal,
                                             &index))
            g_ptr_array_remove_index(progress->running, index);
        break;
    default:
        break;
    }
}

const char *progress_take_long_activity(Progress *progress)
{
    if (g_get_monotonic_time() < progress->activity_due_us)
        return NULL;
    progress->activity_due_us = G_MAXINT64;
    if (progress->activity == NULL || g_strcmp0(progress->activity, progress->told_activity) == 0)
        return NULL;
    g_free(progress->told_activity);
    progress->told_activity = g_strdup(progress->activity);
    return progress->activity;
}

GString *progress_line(const Progress *progress)
{
    g_autofree char *elapsed = units_format_duration(g_get_monotonic_time() - progress->began_us);
    GString *line = g_string_new(NULL);
    if (progress->planned > 0)
        g_string_printf(line, "  [%u/%u] %s", progress->finished, progress->planned, elapsed);
    else
        g_string_printf(line, "  %s", elapsed);
    gint64 left_us = time_left(progress);
    if (left_us >= G_USEC_PER_SEC) {
        g_autofree char *left = units_format_duration(left_us);
        g_string_append_printf(line, ", about %s left", left);
    }
    if (progress->counts.total > 0) {
        g_string_append(line, "  ");
        phrase_counts(line, &progress->counts);
    }
    if (progress->activity != NULL) {
        g_string_append(line, "  ");
        escape_terminal(line, progress->activity);
    }
    const GPtrArray *running = progress->running;
    for (guint i = 0; i < MIN(running->len, MOST_RUNNING_NAMED); i++) {
        g_string_append(line, i == 0 ? "  running " : ", ");
        escape_terminal(line, running->pdata[i]);
    }
    if (running->len > MOST_RUNNING_NAMED)
        g_string_append_printf(line, " and %u more", running->len - MOST_RUNNING_NAMED);
    return line;
}
