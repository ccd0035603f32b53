#include "mutation/trial/broom.h"

#include "base/regex.h"
#include "os/disk.h"
#include "tree/path.h"
#include "workspace/entry.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    /* Past this, new views are quicker. */
    MOST_RESTORED_BYTES = 16 << 20,
};

/* One file or folder in the three places. */
typedef struct {
    char *live;
    char *upper; /* Has an entry for it once it has changed, or is gone. */
    char *first;
} Spot;

/* An entry of an upper layer that may stay. */
typedef struct {
    OsFileInfo info;
    gboolean is_own; /* The host made it, so there is no copy to go back to. */
} Accepted;

struct Broom {
    GArray *roots;        /* Spot */
    GHashTable *accepted; /* By the path in the upper layer. */
    char *scratch;
    gint64 restored_bytes;
    gboolean has_rewritten;
};

static void spot_clear(Spot *spot)
{
    g_free(spot->live);
    g_free(spot->upper);
    g_free(spot->first);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spot, spot_clear)

static void admit(Broom *broom, const char *upper, const OsFileInfo *info, gboolean is_own)
{
    g_hash_table_insert(broom->accepted, g_strdup(upper),
                        g_memdup2(&(Accepted){*info, is_own}, sizeof(Accepted)));
}

static void admit_below(Broom *broom, const char *upper)
{
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, upper);
    for (guint32 i = 0; i < listing.child_count; i++) {
        g_autofree char *child = path_join(upper, listing.children[i].name);
        admit(broom, child, &listing.children[i].info, TRUE);
        if (entry_is_folder(&listing.children[i]))
            admit_below(broom, child);
    }
}

Broom *broom_new(const OsConfinement *plan, const char *scratch)
{
    Broom *broom = g_new(Broom, 1);
    *broom =
        (Broom){g_array_new(FALSE, FALSE, sizeof(Spot)),
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_strdup(scratch)};
    g_array_set_clear_func(broom->roots, (GDestroyNotify)spot_clear);
    for (guint place = 0; plan->folders[place] != NULL; place++) {
        Spot root = {g_strdup(plan->folders[place]),
                     g_strdup_printf("%s/upper%u", plan->room, place),
                     g_strdup_printf("%s/first%u", plan->room, place)};
        g_array_append_val(broom->roots, root);
    }
    Spot memory = {g_strdup("/dev/shm"), path_join(plan->room, "shm"),
                   path_join(plan->room, "none")};
    g_array_append_val(broom->roots, memory);
    for (guint i = 0; i < broom->roots->len; i++)
        admit_below(broom, g_array_index(broom->roots, Spot, i).upper);
    return broom;
}

void broom_free(Broom *broom)
{
    if (broom == NULL)
        return;
    g_array_unref(broom->roots);
    g_hash_table_unref(broom->accepted);
    g_free(broom->scratch);
    g_free(broom);
}

/* A folder that was removed and made again hides all that it had, with no entry to show that. */
static gboolean has_all_names(const Spot *folder)
{
    g_auto(Entry) before = {0};
    g_auto(Entry) now = {0};
    gboolean has_all =
        entry_list(&before, folder->first) == 0 && entry_list(&now, folder->live) == 0;
    for (guint32 i = 0; has_all && i < before.child_count; i++)
        has_all = entry_child(&now, before.children[i].name) != NULL;
    return has_all;
}

static gboolean is_a_tools(const char *path)
{
    static const char *const folders[] = {"/__pycache__/", "/.pytest_cache/", "/node_modules/",
                                          "/.proctor/", "/tmp/trial-"};
    /* The tests of CMake and Meson run in their build folder. */
    if (strstr(path, "/.proctor/build/") != NULL || g_str_has_suffix(path, "/.proctor/build"))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (strstr(path, folders[i]) != NULL)
            return TRUE;
    }
    return FALSE;
}

static gboolean restore_file(Broom *broom, const Spot *file, const OsFileInfo *first)
{
    broom->has_rewritten |= !is_a_tools(file->live);
    OsFileInfo now;
    broom->restored_bytes += first->size;
    if (first->kind != OS_FILE_REGULAR || broom->restored_bytes > MOST_RESTORED_BYTES ||
        os_remove_tree(file->live) != 0 || os_file_clone(file->first, file->live) != 0 ||
        os_file_info(file->upper, false, &now) != 0)
        return FALSE;
    admit(broom, file->upper, &now, FALSE);
    return TRUE;
}

static gboolean sweep_below(Broom *broom, const Spot *folder);

static gboolean sweep_entry(Broom *broom, const Spot *spot, const OsFileInfo *now)
{
    const Accepted *accepted = g_hash_table_lookup(broom->accepted, spot->upper);
    gboolean is_folder = now->kind == OS_FILE_FOLDER;
    if (accepted != NULL && is_folder && accepted->info.inode == now->inode)
        return accepted->info.mode == now->mode && sweep_below(broom, spot);
    if (accepted != NULL && file_info_same(&accepted->info, now))
        return TRUE;
    if (accepted != NULL && accepted->is_own)
        return path_below(broom->scratch, spot->live) != NULL && !is_folder;
    OsFileInfo first;
    if (os_file_info(spot->first, false, &first) != 0)
        return os_remove_tree(spot->live) == 0;
    if (!is_folder || first.kind != OS_FILE_FOLDER)
        return restore_file(broom, spot, &first);
    admit(broom, spot->upper, now, FALSE);
    return first.mode == now->mode && sweep_below(broom, spot) && has_all_names(spot);
}

static gboolean sweep_below(Broom *broom, const Spot *folder)
{
    g_auto(Entry) listing = {0};
    int code = entry_list(&listing, folder->upper);
    /* A folder that could not be viewed has no upper layer. */
    gboolean is_clean = code == 0 || !path_is_taken(folder->upper);
    for (guint32 i = 0; is_clean && i < listing.child_count; i++) {
        const char *name = listing.children[i].name;
        g_auto(Spot) spot = {path_join(folder->live, name), path_join(folder->upper, name),
                             path_join(folder->first, name)};
        is_clean = sweep_entry(broom, &spot, &listing.children[i].info);
    }
    return is_clean;
}

gboolean broom_sweep(Broom *broom, gboolean *has_rewritten)
{
    broom->has_rewritten = FALSE;
    broom->restored_bytes = 0;
    gboolean is_clean = TRUE;
    for (guint i = 0; is_clean && i < broom->roots->len; i++)
        is_clean = sweep_below(broom, &g_array_index(broom->roots, Spot, i));
    *has_rewritten = broom->has_rewritten || !is_clean;
    return is_clean;
}

static gint64 last_change_below(const Spot *folder, const GRegex *wanted)
{
    g_auto(Entry) listing = {0};
    (void)entry_list(&listing, folder->upper);
    gint64 last_ns = 0;
    for (guint32 i = 0; i < listing.child_count; i++) {
        const Entry *child = &listing.children[i];
        g_auto(Spot) spot = {path_join(folder->live, child->name),
                             path_join(folder->upper, child->name)};
        if (is_a_tools(spot.live))
            continue;
        gint64 changed_ns = entry_is_folder(child) ? last_change_below(&spot, wanted)
                            : g_regex_match(wanted, spot.live, 0, NULL) ? child->info.changed_ns
                                                                        : 0;
        last_ns = MAX(last_ns, changed_ns);
    }
    return last_ns;
}

gint64 broom_last_change(const OsConfinement *plan, const char *pattern)
{
    g_autoptr(GRegex) wanted = regex_new(pattern, G_REGEX_DOTALL, NULL);
    gint64 last_ns = 0;
    for (guint place = 0; plan->folders[place] != NULL; place++) {
        g_auto(Spot) root = {g_strdup(plan->folders[place]),
                             g_strdup_printf("%s/%d/upper%u", plan->kept, plan->layer, place)};
        gint64 changed_ns = last_change_below(&root, wanted);
        last_ns = MAX(last_ns, changed_ns);
    }
    return last_ns;
}
