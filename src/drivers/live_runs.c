#include "drivers/live_runs.h"

#include "host/ticket.h"
#include "store/bundle.h"

enum {
    PAUSE_US = 10000
};

GPtrArray *live_runs_list(const char *root)
{
    g_autoptr(GPtrArray) folders = bundle_list(root);
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)stored_run_free);
    gint64 yesterday_us = g_get_real_time() - G_TIME_SPAN_DAY;
    gboolean has_ended_one = FALSE;
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *summary = g_build_filename(folders->pdata[i], BUNDLE_SUMMARY, NULL);
        if (has_ended_one && g_file_test(summary, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(StoredRun) stored = stored_runs_open(root, folders->pdata[i], NULL);
        if (stored == NULL)
            continue;
        gboolean is_running = stored->run->verdict == VERDICT_RUNNING;
        if (is_running || !has_ended_one || stored->run->started_at_us > yesterday_us)
            g_ptr_array_add(runs, g_steal_pointer(&stored));
        has_ended_one |= !is_running;
    }
    return runs;
}

GPtrArray *live_runs_tickets(GError **error)
{
    g_autoptr(GError) failure = NULL;
    OsBoard *board = tickets_open_folder(FALSE, &failure);
    if (failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    GPtrArray *tickets = board != NULL ? tickets_read(board, NULL, error) : g_ptr_array_new();
    os_board_close(board);
    return tickets;
}

void live_runs_wait(const char *folder, gint64 timeout_us)
{
    gint64 began_us = g_get_monotonic_time();
    while (bundle_is_live(folder) &&
           (timeout_us < 0 || g_get_monotonic_time() - began_us < timeout_us))
        g_usleep(PAUSE_US);
}
