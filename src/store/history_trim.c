#include "store/history_fold.h"

#include "store/history_db.h"

enum {
    /* Older runs stay for `--stale` if they are the last in which some test was executed. */
    WITNESSES_KEPT = 100,
    BYTES_KEPT = 100 * 1024 * 1024,
    BYTES_PER_TEST = 100,
    /* Trimming reads every run, so it waits for this much more. */
    SLACK_RUNS = 100,
    SLACK_BYTES = 20 * 1024 * 1024,
};

static gint64 bytes_of(const HistoryRun *run)
{
    return (gint64)(run->count * (1 + sizeof(guint32)) + g_bytes_get_size(run->ranges) +
                    g_bytes_get_size(run->peaks));
}

static gboolean is_due(const History *history)
{
    gint64 bytes = 0;
    for (guint id = 0; id < history->tests->len; id++)
        bytes += history_test(history, id) != NULL ? BYTES_PER_TEST : 0;
    for (guint i = 0; i < history->runs->len; i++)
        bytes += bytes_of(history->runs->pdata[i]);
    return history->runs->len > HISTORY_RUNS_KEPT + WITNESSES_KEPT + SLACK_RUNS ||
           bytes > BYTES_KEPT + SLACK_BYTES;
}

static gboolean is_witness(const HistoryRun *run, const guint8 *kept_outcomes)
{
    for (HistoryStep step = history_walk(run); history_step(&step);) {
        if ((step.outcome & OUTCOME_EXECUTED) && !(kept_outcomes[step.id] & OUTCOME_EXECUTED))
            return TRUE;
    }
    return FALSE;
}

/* Gives the bytes that keeping the run adds. */
static gint64 keep_run(const History *history, const HistoryRun *run, guint8 *kept_outcomes)
{
    gint64 bytes = bytes_of(run);
    for (HistoryStep step = history_walk(run); history_step(&step);) {
        if (kept_outcomes[step.id] == 0) {
            bytes += BYTES_PER_TEST;
            kept_outcomes[history_test(history, step.id)->suite->id] |= OUTCOME_UNDECIDED;
        }
        kept_outcomes[step.id] |= step.outcome | OUTCOME_UNDECIDED;
    }
    return bytes;
}

void history_trim(History *history)
{
    if (!history_db_is_writable(history->db) || !is_due(history))
        return;
    g_autofree guint8 *kept_outcomes = g_new0(guint8, history->tests->len + 1);
    gint64 bytes = 0;
    for (guint kept = 0; kept < history->runs->len;) {
        const HistoryRun *run = history->runs->pdata[kept];
        gboolean has_room = kept < HISTORY_RUNS_KEPT + WITNESSES_KEPT && bytes < BYTES_KEPT;
        if (has_room && (kept < HISTORY_RUNS_KEPT || is_witness(run, kept_outcomes))) {
            bytes += keep_run(history, run, kept_outcomes);
            kept++;
        } else {
            history_db_remove_run(history->db, run);
            g_ptr_array_remove_index(history->runs, kept);
        }
    }
    for (guint id = 0; id < history->tests->len; id++) {
        if (kept_outcomes[id] == 0 && history_test(history, id) != NULL) {
            history_db_remove_test(history->db, history_test(history, id));
            g_free(g_steal_pointer(&history->tests->pdata[id]));
        }
    }
}
