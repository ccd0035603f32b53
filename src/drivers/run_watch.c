#include "drivers/run_watch.h"

#include "base/diag.h"
#include "changes/saves.h"
#include "os/disk.h"
#include "os/keeper.h"
#include "os/notify.h"
#include "workspace/paths.h"

#include <errno.h>

enum {
    /* An editor saves in several steps, and git in many. */
    QUIET_MS = 10,
    LONGEST_SETTLING_US = 500 * 1000,
    MOST_PATHS_WEIGHED = 10000,
};

typedef struct {
    const WatchViewer *viewer;
    OsNotifier *watch;
    Saves *saves;
    gint is_over, has_news;
    gint failure; /* An errno value, from adding a folder. */

    GHashTable *heard; /* The listener's own set of paths. */
    GMutex lock;
    Run *running;
} Watcher;

static void watch_folder(const char *path, gpointer data)
{
    Watcher *watcher = data;
    int code = os_notifier_add(watcher->watch, path);
    if (code == ENOSPC || code == ENOMEM)
        g_atomic_int_set(&watcher->failure, code);
}

static void hear(const char *path, void *data)
{
    GHashTable *heard = ((Watcher *)data)->heard;
    OsFileInfo info;
    if (path != NULL &&
        (g_str_equal(path_name(path), ".proctor") || g_str_equal(path_name(path), ".git") ||
         (os_file_info(path, false, &info) == 0 && os_file_is_own_output(&info))))
        return;
    if (g_hash_table_size(heard) < MOST_PATHS_WEIGHED)
        g_hash_table_add(heard, g_strdup(path != NULL ? path : "/"));
}

static void cancel_if_outdated(Watcher *watcher)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&watcher->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->heard);
    for (char *path;
         watcher->running != NULL && g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
        if (saves_outdates_run(watcher->saves, path)) {
            g_atomic_int_set(&watcher->running->is_cancelled, TRUE);
            return;
        }
    }
}

static gpointer listen_for_saves(gpointer data)
{
    Watcher *watcher = data;
    while (!g_atomic_int_get(&watcher->is_over)) {
        if (!os_notifier_wait(watcher->watch, -1, hear, watcher))
            continue;
        gint64 deadline = g_get_monotonic_time() + LONGEST_SETTLING_US;
        while (g_get_monotonic_time() < deadline &&
               os_notifier_wait(watcher->watch, QUIET_MS, hear, watcher))
            continue;
        if (g_hash_table_size(watcher->heard) == 0)
            continue;
        cancel_if_outdated(watcher);
        g_hash_table_remove_all(watcher->heard);
        g_atomic_int_set(&watcher->has_news, TRUE);
        os_keeper_wake();
    }
    return NULL;
}

/* Returns the signal that ended the wait, or 0. */
static int await_news(Watcher *watcher)
{
    for (;;) {
        gboolean has_news = g_atomic_int_compare_and_exchange(&watcher->has_news, TRUE, FALSE);
        int signal_number = 0;
        if (os_keeper_wait(has_news ? 0 : -1, &signal_number) == OS_KEEPER_INTERRUPT)
            return signal_number;
        if (has_news)
            return 0;
    }
}

static WorkspaceMode mode_of(const Run *run)
{
    return run_options_workspace(&run->request->options, run->settings);
}

static Run *plan_watched(Watcher *watcher, const RunRequest *request, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return NULL;
    if (mode_of(run) == WORKSPACE_RESTORE) {
        diag_set(error, "--watch cannot restore the workspace: that would undo your saves too");
        diag_next(error, "add --workspace copy, or on Linux --workspace isolate");
    } else if (reuse_inventory(run->reuse) == NULL) {
        diag_set(error, "cannot list the files to watch");
        diag_next(error, "'proctor run --changed' says why");
    } else if (g_atomic_int_get(&watcher->failure) != 0) {
        diag_set(error, "the system cannot watch this many folders");
        diag_next(error, "have git ignore some, or on Linux raise fs.inotify.max_user_watches");
    }
    return *error == NULL ? g_steal_pointer(&run) : NULL;
}

static void set_running(Watcher *watcher, Run *run)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&watcher->lock);
    watcher->running = run;
}

static gboolean carry_out(Watcher *watcher, Run *run, const char *saved, GError **error)
{
    const WatchViewer *viewer = watcher->viewer;
    if (saved != NULL) {
        g_autofree char *shown = path_display(saved);
        g_autofree char *line = g_strconcat(shown, " changed", NULL);
        viewer->announce(line, viewer->data);
    }
    /* A build runs in the real workspace, whatever the mode. */
    saves_begin_run(watcher->saves, run->reuse,
                    mode_of(run) >= WORKSPACE_ISOLATE &&
                        !command_is_set(&run->settings->build.run));
    set_running(watcher, run);
    gboolean is_done = viewer->carry_out(run, viewer->data, error);
    set_running(watcher, NULL);
    saves_end_run(watcher->saves, run->reuse);
    return is_done;
}

static int keep_running(Watcher *watcher, const RunRequest *request, GError **error)
{
    const WatchViewer *viewer = watcher->viewer;
    gboolean is_owed = TRUE; /* A run is due, whether or not a file differs. */
    for (gboolean is_first = TRUE;; is_first = FALSE) {
        g_autoptr(GError) mistake = NULL;
        g_autoptr(Run) run = plan_watched(watcher, request, is_first ? error : &mistake);
        if (run == NULL && is_first)
            return 0;
        g_autofree char *saved = run != NULL ? saves_find(watcher->saves, run->reuse) : NULL;
        if (run == NULL) {
            viewer->complain(mistake);
            is_owed = TRUE;
        } else if (saved != NULL || is_owed) {
            if (!carry_out(watcher, run, is_first ? NULL : saved, error))
                return 0;
            if (run->interrupted_by != 0)
                return run->interrupted_by;
            is_owed = g_atomic_int_get(&run->is_cancelled);
            if (is_owed)
                g_atomic_int_set(&watcher->has_news, TRUE);
            viewer->announce(is_owed ? "that run is out of date"
                                     : "watching for changes; Ctrl-C ends it",
                             viewer->data);
        }
        g_clear_pointer(&run, run_free);
        int signal_number = await_news(watcher);
        if (signal_number != 0)
            return signal_number;
    }
}

int run_watch(const RunRequest *request, const WatchViewer *viewer, GError **error)
{
    Watcher watcher = {viewer};
    int code = os_notifier_open(&watcher.watch);
    if (code != 0) {
        diag_set_errno(error, code, "cannot watch for changes");
        diag_next(error, "end other watchers, or on Linux raise fs.inotify.max_user_instances");
        return 0;
    }
    g_autoptr(Saves) saves = saves_new();
    g_autoptr(GHashTable) heard = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watcher.saves = saves;
    watcher.heard = heard;
    RunRequest watched = *request;
    watched.reuse.inventory.on_folder = watch_folder;
    watched.reuse.inventory.data = &watcher;

    GThread *listener = g_thread_new("listener", listen_for_saves, &watcher);
    int signal_number = keep_running(&watcher, &watched, error);
    g_atomic_int_set(&watcher.is_over, TRUE);
    os_notifier_wake(watcher.watch);
    g_thread_join(listener);
    os_notifier_close(watcher.watch);
    g_mutex_clear(&watcher.lock);
    return signal_number;
}
