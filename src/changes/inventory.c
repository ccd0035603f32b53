#include "changes/inventory.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "changes/digest.h"
#include "engine/guards/workspace.h"
#include "os/disk.h"
#include "store/layout.h"
#include "tree/find.h"
#include "tree/git.h"
#include "workspace/paths.h"

enum {
    BYTES_PER_UNIT = 32 << 10,
    INDEX_BYTES_PER_FILE = 100,
};

/* Git often ignores these, and tests read them all the same. */
static const char LOCAL_SETTINGS[] = "{.env,.env.*,*.env,*.local,*.local.*,local.*,*.user,go.work,"
                                     "Cargo.lock,go.sum,*.runsettings,conftest.py}";

static gboolean is_cache(const Inventory *inventory, const char *path)
{
    g_autofree char *absolute = path_join(inventory->bounds->top, path);
    return bounds_is_cache(inventory->bounds, absolute);
}

static gboolean is_or_lies_in(const Inventory *inventory, const char *path,
                              gboolean (*test)(const Inventory *, const char *))
{
    g_autofree char *part = g_strdup(path);
    for (char *end = part + strlen(part); end != NULL; end = strrchr(part, '/')) {
        *end = '\0';
        if (test(inventory, part))
            return TRUE;
    }
    return FALSE;
}

/* Outside git, the caches of the project's runners stand for what it would ignore. */
static gboolean is_ignored(const Inventory *inventory, const char *path)
{
    if (inventory->in_git)
        return g_hash_table_contains(inventory->ignored, path);
    return is_cache(inventory, path) && !glob_match(LOCAL_SETTINGS, path_name(path));
}

static gboolean is_omitted(const Inventory *inventory, const char *path)
{
    return is_ignored(inventory, path) || g_str_equal(path_name(path), ".proctor") ||
           glob_match_any((char **)inventory->left_out->pdata, path);
}

gboolean inventory_omits(const Inventory *inventory, const char *path)
{
    return is_or_lies_in(inventory, path, is_omitted);
}

static gboolean is_over_budget(const Inventory *inventory)
{
    guint budget = inventory->request.budget;
    return budget > 0 && (guint)g_atomic_int_get(&inventory->spent) > budget;
}

static gboolean admit(const char *path, const OsFileInfo *info, gpointer data)
{
    Inventory *inventory = data;
    const InventoryRequest *request = &inventory->request;
    if (is_over_budget(inventory) || is_ignored(inventory, path) || os_file_is_own_output(info))
        return FALSE;
    if (request->budget > 0)
        g_atomic_int_add(&inventory->spent, 1 + (gint)MIN(info->size / BYTES_PER_UNIT, 1 << 20));
    if (info->kind == OS_FILE_FOLDER && request->on_folder != NULL) {
        g_autofree char *absolute = path_join(inventory->bounds->top, path);
        request->on_folder(absolute, request->data);
    }
    return TRUE;
}

static FileSet *scan(Inventory *inventory)
{
    inventory->spent = 0;
    return file_set_sift(inventory->bounds->top, (char *[]){".", NULL},
                         (char **)inventory->left_out->pdata, admit, inventory);
}

/* Besides the .gitignore files, these decide what git ignores. It is the file's first line. */
static char *describe_git_state(const Inventory *inventory, gint64 *index_bytes)
{
    g_autofree char *folder = git_find_folder(inventory->bounds->top);
    g_autofree char *index = path_join(folder != NULL ? folder : "", "index");
    g_autofree char *exclude = path_join(folder != NULL ? folder : "", "info/exclude");
    OsFileInfo info = {0};
    (void)os_file_info(index, true, &info);
    *index_bytes = info.size;
    return g_strdup_printf("proctor-ignored 1 %" G_GINT64_MODIFIER "x",
                           digest_look(digest_look(0, index), exclude));
}

static gboolean recall_ignored(Inventory *inventory, const char *git_state)
{
    g_autofree char *bytes = NULL;
    GString text = {0};
    if (!g_file_get_contents(inventory->ignored_path, &bytes, &text.len, NULL))
        return FALSE;
    text.str = bytes;
    gsize offset = 0;
    if (g_strcmp0(git_next_field(&text, &offset), git_state) != 0)
        return FALSE;
    for (const char *path; (path = git_next_field(&text, &offset)) != NULL;)
        g_hash_table_add(inventory->ignored, g_strdup(path));
    return TRUE;
}

/* Sets `*differs` if the answer is not the one that it had. */
static gboolean ask_ignored(Inventory *inventory, gboolean *differs, GError **error)
{
    gint64 index_bytes;
    g_autofree char *git_state = describe_git_state(inventory, &index_bytes);
    g_autoptr(GString) status =
        git_output(inventory->bounds->top,
                   GIT_ARGS("status", "--porcelain", "-z", "--ignored=matching", "--no-renames",
                            "--untracked-files=all", "--ignore-submodules"),
                   error);
    if (status == NULL)
        return FALSE;
    g_autoptr(GHashTable) earlier = inventory->ignored;
    inventory->ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    OutFile *file = inventory->request.stores_nothing ? out_file_in_memory()
                                                      : out_file_replace(inventory->ignored_path);
    g_string_append_len(file->text, git_state, (gssize)strlen(git_state) + 1);
    gsize offset = 0;
    for (const char *line; (line = git_next_field(status, &offset)) != NULL;) {
        if (strlen(line) < sizeof "XY " || (line[0] != '!' && line[0] != '?'))
            continue;
        gboolean is_folder = g_str_has_suffix(line, "/");
        g_autofree char *path = g_strndup(line + 3, strlen(line + 3) - is_folder);
        if ((line[0] == '?' && !is_or_lies_in(inventory, path, is_cache)) ||
            (!is_folder && glob_match(LOCAL_SETTINGS, path_name(path))))
            continue;
        *differs |= !g_hash_table_contains(earlier, path);
        g_string_append_len(file->text, path, (gssize)strlen(path) + 1);
        g_hash_table_add(inventory->ignored, g_steal_pointer(&path));
    }
    *differs |= g_hash_table_size(earlier) != g_hash_table_size(inventory->ignored);
    out_file_close(file, NULL);
    return TRUE;
}

/* A new file may be an ignored one, and a rule that changed or went may bring others to light. */
static gboolean needs_git(const char *top, const FileSet *set, const Stamp *known)
{
    if (known == NULL || set->files->len != g_hash_table_size(known->files[STAMP_INPUTS]))
        return TRUE;
    for (guint i = 0; i < set->files->len; i++) {
        const SetFile *file = &g_array_index(set->files, SetFile, i);
        const Stamped *before = stamp_find(known, STAMP_INPUTS, file->path);
        if (before == NULL ||
            (before->mark != file->mark && g_str_equal(path_name(file->path), ".gitignore") &&
             before->digest != file_set_digest(top, file->path)))
            return TRUE;
    }
    return FALSE;
}

static gboolean rescan_if_ignored_differ(Inventory *inventory, FileSet **set, const Stamp *known,
                                         GError **error)
{
    gboolean differs = FALSE;
    if (inventory->in_git && needs_git(inventory->bounds->top, *set, known) &&
        !ask_ignored(inventory, &differs, error))
        return FALSE;
    if (differs) {
        file_set_free(*set);
        *set = scan(inventory);
    }
    return TRUE;
}

static Stamp *read_contents(const Inventory *inventory, const FileSet *set, const Stamp *known)
{
    Stamp *stamp = stamp_new(0);
    stamp_fill(stamp, STAMP_INPUTS, inventory->bounds->top, set, known);
    return stamp;
}

/* Returns how many of the files are in both. */
static guint list_missing(const Stamp *from, const Stamp *in, gboolean or_changed, GPtrArray *paths)
{
    guint shared = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, from->files[STAMP_INPUTS]);
    for (Stamped *file; g_hash_table_iter_next(&each, NULL, (gpointer *)&file);) {
        const Stamped *other = stamp_find(in, STAMP_INPUTS, file->path);
        if (other == NULL || (or_changed && (other->digest != file->digest || file->digest == 0)))
            g_ptr_array_add(paths, g_strdup(file->path));
        shared += other != NULL;
    }
    return shared;
}

GPtrArray *inventory_differences(const Stamp *before, const Stamp *after)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (list_missing(after, before, TRUE, paths) < g_hash_table_size(before->files[STAMP_INPUTS]))
        list_missing(before, after, FALSE, paths);
    tree_sort_paths(paths);
    return paths;
}

static void leave_out(Inventory *inventory, const Patterns *patterns)
{
    g_autofree char *top = glob_escape(inventory->bounds->top);
    for (guint i = 0; i < patterns_count(patterns); i++) {
        const char *inside = path_below(top, patterns->texts->pdata[i]);
        if (inside != NULL && !g_str_equal(inside, "."))
            g_ptr_array_add(inventory->left_out, g_strdup(inside));
    }
}

static Inventory *inventory_new(const Settings *settings, const InventoryRequest *request)
{
    Inventory *inventory = g_new0(Inventory, 1);
    /* Tests may write what is `writable`, but they may also read it. */
    Settings strict = *settings;
    strict.workspace.writable = NULL;
    Bounds *bounds = inventory->bounds = workspace_bounds_for(&strict, NULL, &inventory->in_git);
    patterns_add_all(&bounds->exempt, bounds->root, settings->build.outputs);
    for (char **output = request->outputs; output != NULL && *output != NULL; output++)
        patterns_add_path(&bounds->exempt, *output);
    inventory->request = *request;
    inventory->request.outputs = NULL;
    inventory->ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    inventory->left_out = g_ptr_array_new_with_free_func(g_free);
    leave_out(inventory, &bounds->exempt);
    g_ptr_array_add(inventory->left_out, NULL);
    inventory->stamp_path = layout_path(settings->root, LAYOUT_CHANGES "/files");
    inventory->ignored_path = layout_path(settings->root, LAYOUT_CHANGES "/ignored");
    return inventory;
}

Inventory *inventory_take(const Settings *settings, const InventoryRequest *request, GError **error)
{
    g_autoptr(Inventory) inventory = inventory_new(settings, request);
    gint64 index_bytes = 0;
    g_autofree char *git_state =
        inventory->in_git ? describe_git_state(inventory, &index_bytes) : NULL;
    if (request->budget > 0 && index_bytes / INDEX_BYTES_PER_FILE > request->budget)
        return NULL;
    g_autofree char *folder =
        request->stores_nothing ? NULL : layout_make(settings->root, LAYOUT_CHANGES, error);
    gboolean is_asked = FALSE;
    if (folder == NULL && !request->stores_nothing)
        return NULL;
    if (inventory->in_git && !recall_ignored(inventory, git_state)) {
        if (!ask_ignored(inventory, &is_asked, error))
            return NULL;
        is_asked = TRUE;
    }
    if (request->on_folder != NULL)
        request->on_folder(inventory->bounds->top, request->data);
    inventory->set = scan(inventory);
    if (is_over_budget(inventory))
        return NULL;

    StampHead head;
    if (stamp_read_head(inventory->stamp_path, &head) && inventory->set->sum != 0 &&
        head.sums[STAMP_INPUTS] == inventory->set->sum) {
        inventory->identity = head.identity;
        return g_steal_pointer(&inventory);
    }
    g_autoptr(Stamp) known = stamp_read(inventory->stamp_path);
    if ((!is_asked && !rescan_if_ignored_differ(inventory, &inventory->set, known, error)) ||
        is_over_budget(inventory))
        return NULL;
    inventory->stamp = read_contents(inventory, inventory->set, known);
    stamp_write(inventory->stamp, request->stores_nothing ? NULL : inventory->stamp_path, NULL);
    inventory->identity = inventory->stamp->head.identity;
    if (known != NULL) {
        inventory->news = inventory_differences(known, inventory->stamp);
        inventory->earlier_identity = known->head.identity;
    }
    return g_steal_pointer(&inventory);
}

void inventory_free(Inventory *inventory)
{
    if (inventory == NULL)
        return;
    bounds_free(inventory->bounds);
    g_hash_table_unref(inventory->ignored);
    g_clear_pointer(&inventory->news, g_ptr_array_unref);
    g_ptr_array_unref(inventory->left_out);
    g_free(inventory->stamp_path);
    g_free(inventory->ignored_path);
    file_set_free(inventory->set);
    stamp_free(inventory->stamp);
    g_free(inventory);
}

const Stamp *inventory_stamp(Inventory *inventory)
{
    if (inventory->stamp == NULL) {
        g_autoptr(Stamp) known = stamp_read(inventory->stamp_path);
        inventory->stamp = read_contents(inventory, inventory->set, known);
    }
    return inventory->stamp;
}

/* A file that was changed and changed back was tested in a state that is gone. */
static void list_rewritten(const Inventory *inventory, const FileSet *now, const Stamp *after,
                           const Patterns *excused, GPtrArray *paths)
{
    g_autoptr(GHashTable) marks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < inventory->set->files->len; i++)
        g_hash_table_add(marks, &g_array_index(inventory->set->files, SetFile, i).mark);
    for (guint i = 0; i < now->files->len; i++) {
        const SetFile *file = &g_array_index(now->files, SetFile, i);
        if (g_hash_table_contains(marks, &file->mark))
            continue;
        const Stamped *was = stamp_find(inventory->stamp, STAMP_INPUTS, file->path);
        g_autofree char *absolute = path_join(inventory->bounds->top, file->path);
        if (was != NULL && was->digest == stamp_find(after, STAMP_INPUTS, file->path)->digest &&
            !patterns_cover(excused, absolute))
            g_ptr_array_add(paths, g_strdup(file->path));
    }
}

GPtrArray *inventory_touched(Inventory *inventory, const Patterns *may_be_rewritten, GError **error)
{
    const Stamp *before = inventory_stamp(inventory);
    inventory->request.budget = 0;
    g_autoptr(FileSet) now = scan(inventory);
    if (now->sum == before->head.sums[STAMP_INPUTS] && now->sum != 0)
        return g_ptr_array_new();
    if (now->sum != inventory->set->sum &&
        !rescan_if_ignored_differ(inventory, &now, before, error))
        return NULL;
    g_autoptr(Stamp) after = read_contents(inventory, now, before);
    GPtrArray *paths = inventory_differences(before, after);
    list_rewritten(inventory, now, after, may_be_rewritten, paths);
    tree_sort_paths(paths);
    return paths;
}
