#include "report/progress.h"

#include "base/escape.h"
#include "base/units.h"
#include "report/phrase.h"

enum {
    MOST_RUNNING_NAMED = 4,
    LONG_ACTIVITY_US = 2 * G_USEC_PER_SEC,
};

struct Progress {
    gint64 began_us;
    guint planned;
    guint finished;
    Counts counts;
    char *activity;
    gint64 activity_due_us;
    GPtrArray *running; /* Ids, the oldest first. */
};

Progress *progress_new(void)
{
    Progress *progress = g_new0(Progress, 1);
    progress->began_us = g_get_monotonic_time();
    progress->running = g_ptr_array_new_with_free_func(g_free);
    return progress;
}

void progress_free(Progress *progress)
{
    g_free(progress->activity);
    g_ptr_array_unref(progress->running);
    g_free(progress);
}

void progress_follow(Progress *progress, const Event *event)
{
    guint index;
    switch (event->kind) {
    case EVENT_RUN_STARTED:
    case EVENT_REPLANNED:
        progress->planned = event->planned != NULL ? event->planned->len : 0;
        break;
    case EVENT_ACTIVITY:
        g_free(progress->activity);
        progress->activity = g_strdup(event->text);
        progress->activity_due_us = g_get_monotonic_time() + LONG_ACTIVITY_US;
        break;
    case EVENT_SUITE_STARTED:
        if (!g_ptr_array_find_with_equal_func(progress->running, event->suite_id, g_str_equal,
                                              NULL))
            g_ptr_array_add(progress->running, g_strdup(event->suite_id));
        break;
    case EVENT_SUITE_FINISHED:
        progress->finished++;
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
    return progress->activity;
}

GString *progress_line(const Progress *progress)
{
    g_autofree char *elapsed = units_format_duration(g_get_monotonic_time() - progress->began_us);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "  [%u/%u] %s", progress->finished, progress->planned, elapsed);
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
