#include "workspace/undo.h"

#include "base/diag.h"
#include "os/disk.h"
#include "workspace/pack.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    OWNER_MAY_DO_ALL = 0700,
    OWNER_MAY_USE = 0600,
    /* Past this many, one flush of the whole disk is quicker. */
    MOST_FILES_FLUSHED = 32,
};

typedef struct {
    const Snapshot *snapshot;
    const Area *area;
    Rescue *rescue;
    char *checked_folder;    /* The last parent found fit to write in. */
    GHashTable *final_modes; /* Folders stay open to their owner until the end. */
    guint flushes_left;
    gboolean needs_flush;
    char *unfinished;     /* NULL, or the sign that a whole git folder is being put back. */
    GHashTable *put_back; /* Of identity_of() what was made anew. */
} Undoing;

static gboolean open_folder(Undoing *undoing, const char *path, guint32 final_mode, GError **error)
{
    g_hash_table_insert(undoing->final_modes, g_strdup(path), GUINT_TO_POINTER(final_mode));
    return g_chmod(path, (int)(final_mode | OWNER_MAY_DO_ALL)) == 0 ||
           path_fail(error, errno, "change the mode of", path);
}

/* Nothing is ever written through a link, which could lead out of the workspace. */
static gboolean enter_parent(Undoing *undoing, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_strcmp0(parent, undoing->checked_folder) == 0)
        return TRUE;
    g_autofree char *real = path_resolve(parent);
    if (strcmp(real, parent) != 0) {
        g_autofree char *shown = path_display(parent);
        diag_set(error, "%s now leads elsewhere through a link", shown);
        return diag_next(error, "move that link away");
    }
    gboolean is_root = strcmp(path, undoing->area->path) == 0;
    if (is_root && g_mkdir_with_parents(parent, 0777) != 0)
        return path_fail(error, errno, "create", parent);
    OsFileInfo info;
    int code = os_file_info(parent, false, &info);
    if (code != 0)
        return path_fail(error, code, "enter", parent);
    if (!is_root && ~info.mode & OWNER_MAY_DO_ALL &&
        !open_folder(undoing, parent, info.mode, error))
        return FALSE;
    g_free(undoing->checked_folder);
    undoing->checked_folder = g_steal_pointer(&parent);
    return TRUE;
}

static gboolean move_aside(Undoing *undoing, const char *path, GError **error)
{
    const char *part = undoing->area->roles != 0 ? RESCUE_GIT : RESCUE_FILES;
    return rescue_take(undoing->rescue, part, path, error);
}

static gboolean put_back_folder(Undoing *undoing, const Entry *entry, const char *path,
                                GError **error)
{
    if (!move_aside(undoing, path, error))
        return FALSE;
    if (g_mkdir(path, OWNER_MAY_DO_ALL) != 0)
        return path_fail(error, errno, "create", path);
    os_file_match_owner_of(path, undoing->checked_folder);
    if (undoing->area->roles != 0 && entry == &undoing->area->root) {
        undoing->unfinished = path_join(path, GIT_FOLDER_UNFINISHED);
        if (g_mkdir(undoing->unfinished, OWNER_MAY_DO_ALL) != 0)
            return path_fail(error, errno, "create", undoing->unfinished);
    }
    return open_folder(undoing, path, entry->info.mode, error);
}

/* The snapshot is about to go, so what only it holds must be on the disk first. */
static gboolean must_flush_now(Undoing *undoing, const Entry *entry)
{
    if (entry->flags & ENTRY_AS_STAGED)
        return FALSE;
    undoing->needs_flush = undoing->flushes_left == 0;
    undoing->flushes_left -= !undoing->needs_flush;
    return !undoing->needs_flush;
}

static gboolean put_back_file(Undoing *undoing, const Entry *entry, const char *path,
                              GError **error)
{
    g_autofree char *draft =
        g_strdup_printf("%s/.proctor-%08x", undoing->checked_folder, g_random_int());
    if (!pack_extract(undoing->snapshot->folder, entry, draft, must_flush_now(undoing, entry),
                      error))
        return FALSE;
    os_file_match_owner_of(draft, undoing->checked_folder);
    /* Sources get a new time, so that builds notice. Git and build tools judge their own files by
     * the time that they gave them. */
    if (undoing->area->roles != 0 || entry->flags & ENTRY_CACHE)
        (void)os_file_set_modified(draft, entry->info.modified_ns);
    gboolean ok = move_aside(undoing, path, error) &&
                  (g_rename(draft, path) == 0 || path_fail(error, errno, "write", path));
    if (!ok)
        (void)g_remove(draft);
    return ok;
}

/* NULL if nothing is there. */
static char *identity_of(const char *path)
{
    OsFileInfo info;
    if (os_file_info(path, false, &info) != 0)
        return NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, info.device, info.inode);
}

/* Where letter case does not count, a.txt renamed to A.txt is one file gone and another added. Once
 * the first is back, the second's name leads to it. */
static gboolean is_undone_already(const Undoing *undoing, const char *added)
{
    g_autofree char *identity = identity_of(added);
    return identity != NULL ? g_hash_table_contains(undoing->put_back, identity)
                            : !path_is_taken(added);
}

static gboolean undo_change(Undoing *undoing, const Change *change, GError **error)
{
    const Entry *before = change->before;
    if (before == NULL && is_undone_already(undoing, change->path))
        return TRUE;
    if (!enter_parent(undoing, change->path, error))
        return FALSE;
    if (change->if_empty)
        return g_rmdir(change->path) == 0 || errno == ENOTEMPTY || errno == EEXIST ||
               errno == ENOENT || path_fail(error, errno, "remove", change->path);
    if (before == NULL)
        return move_aside(undoing, change->path, error);
    if (entry_is_folder(before) && change->kind == CHANGE_MODE)
        return open_folder(undoing, change->path, before->info.mode, error);
    if (!(entry_is_folder(before) ? put_back_folder : put_back_file)(undoing, before, change->path,
                                                                     error))
        return FALSE;
    char *identity = identity_of(change->path);
    if (identity != NULL)
        g_hash_table_add(undoing->put_back, identity);
    return TRUE;
}

static void close_folders(Undoing *undoing)
{
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(undoing->final_modes), (GCompareFunc)strcmp);
    for (const GList *path = g_list_last(paths); path != NULL; path = path->prev) {
        guint32 mode = GPOINTER_TO_UINT(g_hash_table_lookup(undoing->final_modes, path->data));
        if (~mode & OWNER_MAY_DO_ALL)
            (void)g_chmod(path->data, (int)mode);
    }
}

gboolean undo_changes(const Snapshot *snapshot, const Area *area, GPtrArray *changes,
                      Rescue *rescue, GError **error)
{
    g_autoptr(GHashTable) final_modes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) put_back = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Undoing undoing = {
        snapshot, area, rescue, NULL, final_modes, MOST_FILES_FLUSHED, .put_back = put_back};
    GError *first = NULL;
    changes_sort(changes);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (!change->if_empty)
            undo_change(&undoing, change, first != NULL ? NULL : &first);
    }
    for (guint i = changes->len; i-- > 0;) {
        const Change *change = changes->pdata[i];
        if (change->if_empty)
            undo_change(&undoing, change, first != NULL ? NULL : &first);
    }
    int code = undoing.needs_flush && first == NULL ? os_disk_flush(area->path) : 0;
    if (code != 0)
        path_fail(&first, code, "write", area->path);
    if (undoing.unfinished != NULL && first == NULL)
        (void)g_rmdir(undoing.unfinished);
    close_folders(&undoing);
    g_free(undoing.unfinished);
    g_free(undoing.checked_folder);
    if (first != NULL)
        g_propagate_error(error, first);
    return first == NULL;
}

gboolean undo_file(const Snapshot *snapshot, const Area *area, const char *name, Rescue *rescue,
                   GError **error)
{
    g_autoptr(GPtrArray) changes = changes_new();
    g_autofree char *path = path_join(area->path, name);
    changes_add(changes, CHANGE_MODIFIED, path)->before = entry_child(&area->root, name);
    return undo_changes(snapshot, area, changes, rescue, error);
}

static void regain_permissions(const Survey *survey, const Area *area, const Entry *before,
                               const char *folder)
{
    g_auto(Entry) now = {0};
    (void)entry_list(&now, folder);
    for (guint32 i = 0; i < now.child_count; i++) {
        const Entry *entry = &now.children[i];
        g_autofree char *path = path_join(folder, entry->name);
        if (entry->info.kind > OS_FILE_FOLDER || survey_find_area(survey, path) != NULL ||
            git_part_of(path_below(area->path, path), area->roles) == GIT_PART_STORE ||
            strcmp(entry->name, "objects") == 0)
            continue;
        const Entry *then = entry_child(before, entry->name);
        guint32 needed = entry_is_folder(entry) ? OWNER_MAY_DO_ALL : OWNER_MAY_USE;
        if (then != NULL && then->info.kind == entry->info.kind)
            needed &= then->info.mode;
        if (~entry->info.mode & needed)
            (void)g_chmod(path, (int)(entry->info.mode | needed));
        if (entry_is_folder(entry))
            regain_permissions(survey, area, then, path);
    }
}

void undo_lost_permissions(const Survey *survey, const Area *area)
{
    g_autofree char *real = path_resolve(area->path);
    if (strcmp(real, area->path) == 0)
        regain_permissions(survey, area, &area->root, area->path);
}
