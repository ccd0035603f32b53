/* Carries what a suite did to the `writable` paths out of its view. */
#include "workspace/view.h"

#include "workspace/clone.h"
#include "workspace/compare.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean hold_the_same(Entry *a, const char *a_path, Entry *b, const char *b_path)
{
    return a->info.kind == b->info.kind && a->info.mode == b->info.mode &&
           a->info.size == b->info.size && entry_read(a, a_path, TRUE, NULL, NULL) == 0 &&
           entry_read(b, b_path, TRUE, NULL, NULL) == 0 && digest_equal(a->digest, b->digest);
}

static gboolean carry(const View *view, const Change *change, const char *real, Rescue *rescue,
                      GError **error)
{
    g_autofree char *parent = g_path_get_dirname(real);
    if (g_mkdir_with_parents(change->if_empty ? real : parent, 0777) != 0)
        return path_fail(error, errno, "create", parent);
    if (change->if_empty || (change->kind == CHANGE_MODE && entry_is_folder(change->before)))
        return TRUE;
    Entry ours = {0};
    Entry theirs = {0};
    gboolean is_taken = os_file_info(real, false, &theirs.info) == 0;
    if (os_file_info(change->path, false, &ours.info) == 0 && is_taken &&
        hold_the_same(&ours, change->path, &theirs, real))
        return TRUE;
    /* A suite may overwrite what it saw, but not what someone else wrote since. */
    gboolean was_seen =
        change->kind == CHANGE_MODIFIED && !file_info_recent(&theirs.info, view->opened_us);
    g_autofree char *draft = g_strdup_printf("%s/.proctor-%08x", parent, g_random_int());
    gboolean ok = clone_path(change->path, draft, &(CloneOptions){0}, error) &&
                  (!is_taken || was_seen || rescue_take(rescue, RESCUE_FILES, real, error)) &&
                  (g_rename(draft, real) == 0 || path_fail(error, errno, "write", real));
    (void)os_remove_tree(draft);
    return ok;
}

static gboolean carry_deletion(const Change *change, const char *real, Rescue *rescue,
                               GError **error)
{
    if (!entry_is_folder(change->before))
        return rescue_take(rescue, RESCUE_FILES, real, error);
    (void)g_rmdir(real);
    return TRUE;
}

gboolean view_keep_writable(View *view, Rescue *rescue, GError **error)
{
    static GMutex one_view_at_a_time;
    if (view->writable == NULL)
        return TRUE;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&one_view_at_a_time);
    g_autoptr(GPtrArray) changes = changes_new();
    gboolean ok = compare_workspace(view->writable, changes, error);
    changes_sort(changes);
    /* Deepest first, so that a folder is emptied before it is removed or replaced. */
    for (guint i = changes->len; ok && i-- > 0;) {
        const Change *change = changes->pdata[i];
        if (!patterns_cover(&view->writable->bounds->only, change->path) ||
            patterns_cover(&view->writable->bounds->exempt, change->path))
            continue;
        g_autofree char *real = path_moved(change->path, view->reached, view->real_top);
        ok = change->kind == CHANGE_DELETED ? carry_deletion(change, real, rescue, error)
                                            : carry(view, change, real, rescue, error);
    }
    return ok;
}
