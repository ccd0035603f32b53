#include "workspace/view.h"

#include "base/diag.h"
#include "base/state_folder.h"
#include "workspace/clone.h"
#include "workspace/paths.h"
#include "workspace/view_glob.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define VIEWS "views"

enum {
    LONGEST_PREFIX = 64,
};

void view_sweep(void)
{
    g_autofree char *views = state_folder_path(VIEWS);
    view_sweep_scratch(views, "");
}

void view_sweep_scratch(const char *parent, const char *prefix)
{
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, parent);
    for (guint32 i = 0; i < listing.child_count; i++) {
        g_autofree char *scratch = path_join(parent, listing.children[i].name);
        g_autofree char *lock = path_join(scratch, "lock");
        if (g_str_has_prefix(listing.children[i].name, prefix) && path_is_taken(lock) &&
            !os_file_lock_is_held(lock))
            (void)os_remove_tree(scratch);
    }
}

/* The lock gets its name only once it is held, so that no sweep takes a view being opened. */
gboolean view_lock_scratch(const char *scratch, OsFileLock **lock, GError **error)
{
    g_autofree char *draft = path_join(scratch, "new-lock");
    g_autofree char *path = path_join(scratch, "lock");
    int code = os_file_lock_try(draft, lock);
    if (code == 0 && g_rename(draft, path) != 0)
        code = errno;
    return code == 0 || path_fail(error, code, "lock", path);
}

static gboolean make_scratch(View *view, GError **error)
{
    g_autofree char *folder = state_folder_make_dated(VIEWS, path_name(view->real_top), error);
    if (folder == NULL)
        return FALSE;
    view->scratch = path_resolve(folder);
    view->stack = path_join(view->scratch, "snapshots");
    return view_lock_scratch(view->scratch, &view->lock, error);
}

static void add_unless_covered(GPtrArray *folders, const char *folder)
{
    for (guint i = 0; i < folders->len; i++) {
        if (path_below(folders->pdata[i], folder) != NULL)
            return;
    }
    g_ptr_array_add(folders, (gpointer)folder);
}

static gboolean refuse_overlay(int code, GError **error)
{
    if (code == EXDEV)
        diag_set(error, "cannot isolate a workspace that has a file system mounted inside it");
    else if (code == ENOSYS)
        diag_set(error, "cannot isolate the workspace: this system has no private mounts");
    else
        diag_set_errno(error, code, "cannot isolate the workspace, which takes private mounts");
    return diag_next(error, "use the workspace mode `copy`, which needs no mounts");
}

static gboolean open_overlay(View *view, const char *bundle, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_add(folders, view->real_top);
    g_autofree char *git_folder = NULL;
    g_autofree char *common_folder = NULL;
    repository_locate(view->real_top, &git_folder, &common_folder);
    if (path_below(common_folder, view->real_top) != NULL) {
        diag_set(error, "cannot isolate a worktree that lies inside its git folder");
        return diag_next(error, "use the workspace mode `copy`");
    }
    add_unless_covered(folders, common_folder);
    add_unless_covered(folders, git_folder);
    g_ptr_array_add(folders, NULL);

    g_autofree char *layers = path_join(view->scratch, "layers");
    if (g_mkdir(layers, 0700) != 0)
        return path_fail(error, errno, "create", layers);
    gboolean holds_bundle = path_below(view->real_top, bundle) != NULL;
    OsViewPlan plan = {(const char *const *)folders->pdata, holds_bundle ? bundle : NULL, layers};
    int code = os_view_open(&plan, &view->os);
    if (code != 0)
        return refuse_overlay(code, error);
    char prefix[LONGEST_PREFIX];
    os_view_prefix(&view->os, prefix, sizeof prefix);
    view->top = g_strdup(view->real_top);
    view->reached = g_strconcat(prefix, view->real_top, NULL);
    return TRUE;
}

static gboolean is_not_proctors(const Entry *entry, const char *path, gpointer bundle)
{
    return strcmp(entry->name, ".proctor") != 0 && strcmp(path, bundle) != 0;
}

static gboolean open_copy(View *view, const char *bundle, GError **error)
{
    /* Under the same name, which some tools take for the project's. */
    g_autofree char *parent = path_join(view->scratch, "copy");
    g_autofree char *annex = path_join(view->scratch, "git");
    view->top = path_join(parent, path_name(view->real_top));
    view->reached = g_strdup(view->top);
    if (g_mkdir(parent, 0700) != 0)
        return path_fail(error, errno, "create", parent);
    CloneOptions options = {is_not_proctors, (gpointer)bundle, .redirects_links = TRUE};
    return clone_with_git(view->real_top, view->top, annex, &options, error);
}

static gboolean survey_writable(View *view, const ViewRequest *request, GError **error)
{
    if (request->writable == NULL || request->writable[0] == NULL)
        return TRUE;
    g_autoptr(Bounds) bounds = bounds_new(view->reached);
    g_autofree char *root = path_moved(request->bounds->root, view->real_top, view->reached);
    patterns_add_all(&bounds->only, root, request->writable);
    view->writable = survey_take(bounds, SURVEY_TO_AUDIT, error);
    return view->writable != NULL;
}

View *view_open(const ViewRequest *request, GError **error)
{
    g_autofree char *views = state_folder_path(VIEWS);
    if (!bounds_check_outside(request->bounds, views, error))
        return NULL;
    g_autoptr(View) view = g_new0(View, 1);
    view->bundle = path_resolve(request->bundle);
    view->real_top = g_strdup(request->bounds->top);
    view->opened_us = g_get_real_time();
    gboolean ok = make_scratch(view, error) &&
                  (request->is_copy ? open_copy : open_overlay)(view, view->bundle, error) &&
                  survey_writable(view, request, error);
    return ok ? g_steal_pointer(&view) : NULL;
}

char *view_reach(const View *view, const char *path)
{
    if (view == NULL || view->os.owner == 0)
        return g_strdup(path);
    g_autofree char *real = path_resolve(path);
    if (path_below(view->real_top, real) == NULL || path_below(view->bundle, real) != NULL)
        return g_strdup(path);
    char prefix[LONGEST_PREFIX];
    os_view_prefix(&view->os, prefix, sizeof prefix);
    return g_strconcat(prefix, real, NULL);
}

char *view_reach_glob(const View *view, const char *pattern)
{
    if (view == NULL || view->os.owner == 0)
        return g_strdup(pattern);
    g_autofree char *start = g_strdup(pattern);
    for (char *slash = NULL; glob_has_wildcard(start) && (slash = strrchr(start, '/')) != NULL;)
        *slash = '\0';
    g_autofree char *path = glob_unescape(start);
    g_autofree char *reached = view_reach(view, path);
    g_autofree char *escaped = glob_escape(reached);
    return g_strconcat(escaped, pattern + strlen(start), NULL);
}

void view_close(View *view)
{
    if (view == NULL)
        return;
    os_view_close(&view->os);
    if (view->scratch != NULL)
        (void)os_remove_tree(view->scratch);
    os_file_lock_release(view->lock);
    survey_free(view->writable);
    g_free(view->top);
    g_free(view->reached);
    g_free(view->stack);
    g_free(view->real_top);
    g_free(view->bundle);
    g_free(view->scratch);
    g_free(view);
}
