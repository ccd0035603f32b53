/* The bundles in .proctor/runs: finding and pruning them. An entry there is a bundle, or a
 * signpost: a file that holds the path of a bundle that --bundle put elsewhere. */
#include "store/bundle.h"

#include "base/diag.h"
#include "base/nearest.h"
#include "base/out_file.h"
#include "base/text.h"
#include "os/file.h"
#include "store/layout.h"
#include "tree/contains.h"

#include <string.h>

enum {
    LATEST_KEPT = 50,
    OLDER_FAILURES_KEPT = 10,
    MOST_BYTES = 1024 * 1024 * 1024,
    /* Bundles below this size cannot add up to much, so a run that left one measures no other. */
    SMALL_BYTES = 2 * 1024 * 1024,
    LONGEST_SIGNPOST = 64 * 1024,
};

gboolean bundle_is_live(const char *folder)
{
    g_autofree char *lock = g_build_filename(folder, BUNDLE_LOCK, NULL);
    return os_file_lock_is_held(lock);
}

gboolean bundle_has_keeper(const char *folder)
{
    g_autofree char *events = g_build_filename(folder, BUNDLE_EVENTS, NULL);
    return os_file_lock_is_held(events);
}

gboolean bundle_ask_to_stop(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_STOP, NULL);
    return out_file_close(out_file_open(path), error) ||
           diag_next(error, "stop it as the user who started it");
}

typedef struct {
    const char *folder;
    gint64 bytes;
} Measuring;

static gint64 size_of_folder(const char *folder);

static bool add_size(const char *name, OsFileKind kind, void *data)
{
    Measuring *measuring = data;
    g_autofree char *path = g_build_filename(measuring->folder, name, NULL);
    OsFileInfo info;
    if (kind == OS_FILE_FOLDER)
        measuring->bytes += size_of_folder(path);
    else if (os_file_info(path, false, &info) == 0)
        measuring->bytes += info.size;
    return true;
}

static gint64 size_of_folder(const char *folder)
{
    Measuring measuring = {.folder = folder};
    (void)os_folder_list(folder, add_size, &measuring);
    return measuring.bytes;
}

static void remove_unless_live(const char *path)
{
    if (!bundle_is_live(path))
        (void)os_remove_tree(path);
}

static void prune_by_count(const char *runs, const GPtrArray *names)
{
    guint failures_kept = 0;
    for (guint i = LATEST_KEPT; i < names->len; i++) {
        g_autofree char *path = g_build_filename(runs, names->pdata[i], NULL);
        if (failures_kept < OLDER_FAILURES_KEPT && tree_has_file(path, BUNDLE_PAGES))
            failures_kept++;
        else
            remove_unless_live(path);
    }
}

static void prune_by_size(const char *runs, const GPtrArray *names)
{
    g_autofree char *latest = g_build_filename(runs, names->pdata[0], NULL);
    gint64 total = size_of_folder(latest);
    if (total < SMALL_BYTES)
        return;
    for (guint i = 1; i < names->len; i++) {
        g_autofree char *path = g_build_filename(runs, names->pdata[i], NULL);
        gint64 size = size_of_folder(path);
        if (size > 0 && total + size > MOST_BYTES)
            remove_unless_live(path);
        else
            total += size;
    }
}

void bundle_prune(const char *root)
{
    g_autofree char *runs = layout_path(root, LAYOUT_RUNS);
    g_autoptr(GPtrArray) names = layout_list_runs(runs);
    prune_by_count(runs, names);
    if (names->len > 1)
        prune_by_size(runs, names);
}

/* NULL if the entry leads to no bundle. */
static char *follow_entry(const char *runs, const char *name)
{
    g_autofree char *path = g_build_filename(runs, name, NULL);
    g_autofree char *folder = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? text_read_file(path, LONGEST_SIGNPOST, NULL, NULL)
                                  : g_steal_pointer(&path);
    return folder != NULL && g_path_is_absolute(folder) && tree_has_file(folder, BUNDLE_EVENTS)
               ? g_steal_pointer(&folder)
               : NULL;
}

GPtrArray *bundle_list(const char *root)
{
    g_autofree char *runs = layout_path(root, LAYOUT_RUNS);
    g_autoptr(GPtrArray) names = layout_list_runs(runs);
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folder = follow_entry(runs, names->pdata[i]);
        if (folder != NULL && !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    return folders;
}

/* A run that a suite started is later than the one that the user started, and only a part of it. */
static gboolean is_part_of_another_run(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_OUTER, NULL);
    g_autofree char *outer = text_read_file(path, LONGEST_SIGNPOST, NULL, NULL);
    return outer != NULL && g_strcmp0(outer, g_getenv("PROCTOR_RUN")) != 0;
}

static char *find_latest(const char *root, GError **error)
{
    g_autoptr(GPtrArray) folders = bundle_list(root);
    while (folders->len > 1 && is_part_of_another_run(folders->pdata[0]))
        g_ptr_array_remove_index(folders, 0);
    if (folders->len > 0)
        return g_ptr_array_steal_index(folders, 0);
    diag_set(error, "no run is stored in this project");
    diag_at(error, "%s", root);
    diag_next(error, "start one with: proctor run");
    return NULL;
}

/* A file in a bundle, as the terminal names one, stands for the bundle. */
static char *find_by_path(const char *run)
{
    g_autofree char *path = g_canonicalize_filename(run, NULL);
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(path) : g_strdup(path);
    return tree_has_file(folder, BUNDLE_EVENTS) ? g_steal_pointer(&folder) : NULL;
}

char *bundle_find(const char *root, const char *run, GError **error)
{
    if (run == NULL || g_ascii_strcasecmp(run, "latest") == 0)
        return find_latest(root, error);
    g_autofree char *runs = layout_path(root, LAYOUT_RUNS);
    char *folder = find_by_path(run);
    if (folder != NULL || (folder = follow_entry(runs, run)) != NULL)
        return folder;
    if (g_file_test(run, G_FILE_TEST_EXISTS)) {
        diag_set(error, "%s is not a bundle", run);
        diag_next(error, "name a folder that holds %s", BUNDLE_EVENTS);
        return NULL;
    }
    g_autoptr(GPtrArray) names = layout_list_runs(runs);
    g_ptr_array_add(names, g_strdup("latest"));
    g_ptr_array_add(names, NULL);
    const char *near = nearest_word(run, (const char *const *)names->pdata);
    diag_set(error, "unknown run '%s'", run);
    if (near != NULL)
        diag_next(error, "did you mean '%s'?", near);
    else
        diag_next(error, "list the runs with: proctor history");
    return NULL;
}
