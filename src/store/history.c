#include "store/history.h"

#include "store/history_db.h"
#include "store/history_fold.h"
#include "store/layout.h"
#include "store/metric_history.h"
#include "store/trends.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    FOLD_AT_RUNS = 32,
    FOLD_AT_BYTES = 128 * 1024 * 1024,
    READER_PATIENCE_MS = 1000,
    /* A file that cannot be read is given this long to be finished by whoever writes it. */
    ABANDONED_AFTER_S = 24 * 60 * 60,
};

static const char DATABASE[] = "history.db";

static void run_free(gpointer data)
{
    HistoryRun *run = data;
    g_bytes_unref(run->ranges);
    g_bytes_unref(run->outcomes);
    g_bytes_unref(run->peaks);
    g_bytes_unref(run->times);
    g_free(run);
}

static History *history_new(void)
{
    History *history = g_new0(History, 1);
    history->runs = g_ptr_array_new_with_free_func(run_free);
    history->tests = g_ptr_array_new_with_free_func(g_free);
    history->strings = g_string_chunk_new((gsize)64 * 1024);
    return history;
}

void history_free(History *history)
{
    if (history == NULL)
        return;
    history_db_close(history->db);
    g_ptr_array_unref(history->runs);
    g_ptr_array_unref(history->tests);
    g_string_chunk_free(history->strings);
    g_free(history);
}

static gboolean is_abandoned(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 &&
           g_get_real_time() / G_USEC_PER_SEC - status.st_mtime > ABANDONED_AFTER_S;
}

/* Gives FALSE if another process folded one of the files after this one's view of the database was
 * taken. */
static gboolean fold(History *history, const char *folder, const GPtrArray *waiting)
{
    g_autoptr(GPtrArray) spent = g_ptr_array_new_with_free_func(g_free);
    gboolean saw_all = TRUE;
    Folding *folding = folding_begin(history);
    for (guint i = waiting->len; i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, waiting->pdata[i], NULL);
        g_autoptr(RunRecord) record = run_record_read(path);
        if (record != NULL)
            folding_add(folding, record);
        if (record != NULL || is_abandoned(path))
            g_ptr_array_add(spent, g_steal_pointer(&path));
        else if (!g_file_test(path, G_FILE_TEST_EXISTS))
            saw_all = history_db_is_writable(history->db);
    }
    folding_end(folding);
    history_trim(history);
    if (history_db_commit(history->db)) {
        for (guint i = 0; i < spent->len; i++)
            (void)g_remove(spent->pdata[i]);
    }
    return saw_all;
}

static History *open_history(const char *folder, int patience_ms)
{
    History *history = history_new();
    g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
    history->db = history_db_open(path, patience_ms);
    return history;
}

History *history_load(const char *root, GError **error)
{
    g_autofree char *folder = layout_path(root, LAYOUT_HISTORY);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return history_new();
    while (TRUE) {
        /* Listed first: a file that is gone by then is in the database. */
        g_autoptr(GPtrArray) waiting = layout_list_runs(folder);
        g_autoptr(History) history = open_history(folder, READER_PATIENCE_MS);
        history_db_read(history->db, history);
        if (!history_db_check(history->db, error))
            return NULL;
        if (fold(history, folder, waiting))
            return g_steal_pointer(&history);
    }
}

static gboolean is_fold_due(guint count, gint64 bytes_each)
{
    return count >= FOLD_AT_RUNS || bytes_each * count >= FOLD_AT_BYTES;
}

static void fold_if_possible(const char *folder, gint64 bytes_each)
{
    g_autoptr(GPtrArray) waiting = layout_list_runs(folder);
    g_autoptr(History) history = open_history(folder, 0);
    if (history_db_is_writable(history->db))
        history_db_read(history->db, history);
    if (history_db_is_writable(history->db)) {
        fold(history, folder, waiting);
        return;
    }
    /* A database that stays unwritable must not let the files fill the disk. */
    gint64 room = MIN(HISTORY_RUNS_KEPT, FOLD_AT_RUNS + FOLD_AT_BYTES / bytes_each);
    for (guint i = (guint)room; i < waiting->len; i++) {
        g_autofree char *path = g_build_filename(folder, waiting->pdata[i], NULL);
        (void)g_remove(path);
    }
}

/* The time to the microsecond, then a digest of all the run's names. */
static char *record_name(const RunResult *run)
{
    guint64 digest = 0;
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        g_autofree char *key = suite_key(suite->name, suite->params);
        digest += (name_hash(key) | 1) * names_digest(suite->report);
    }
    g_autofree char *rest = g_strdup_printf("%03d-%016" G_GINT64_MODIFIER "x.run",
                                            (int)(run->started_at_us % 1000), digest);
    return layout_run_name(run->started_at_us, rest);
}

/* Names are most of a record, and seldom change: one that is folded earlier can bring them. */
static RecordForm form_for(const char *name, const GPtrArray *waiting)
{
    for (guint i = 0; waiting->len < FOLD_AT_RUNS && i < waiting->len; i++) {
        if (strcmp(waiting->pdata[i], name) < 0 &&
            g_str_has_suffix(waiting->pdata[i], strrchr(name, '-')))
            return RECORD_WITHOUT_NAMES;
    }
    return RECORD_WITH_NAMES;
}

gboolean history_add(const char *root, const RunResult *run, GError **error)
{
    g_autofree char *folder = layout_make(root, LAYOUT_HISTORY, error);
    if (folder == NULL)
        return FALSE;
    metric_history_add_run(root, run);
    trends_add(root, run);
    g_autoptr(GPtrArray) waiting = layout_list_runs(folder);
    g_autofree char *name = record_name(run);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gint64 size = run_record_write(run, form_for(name, waiting), path, error);
    if (size > 0 && is_fold_due(waiting->len + 1, size))
        fold_if_possible(folder, size);
    return size > 0;
}

const guint8 *history_times(const History *history, HistoryRun *run)
{
    if (run->times == NULL)
        run->times = history_db_read_times(history->db, run);
    gboolean is_whole =
        run->times != NULL && g_bytes_get_size(run->times) == run->count * sizeof(guint32);
    return is_whole ? g_bytes_get_data(run->times, NULL) : NULL;
}
