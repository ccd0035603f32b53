/* Any change to a file or to a folder's entries sets its time of change, which no program can set
 * back. Some folders change all day, so of those only the names are compared. */
#include "mutation/trail.h"

#include "changes/digest.h"
#include "tree/path.h"
#include "workspace/paths.h"

enum {
    MOST_LINKS = 40,
};

static const char *const UNSTORED[] = {"/dev", "/proc", "/run", "/sys"};

struct Trail {
    const Inventory *inventory;
    Patterns derived;
    gint64 moment_ns;
    GHashTable *busy;  /* Folders. */
    GPtrArray *names;  /* Digests (char *) of the paths in them at that moment. */
    GHashTable *steps; /* From a path in a real folder to where it leads, or to NULL. */

    GHashTable *missing; /* From a digest to its path, in a busy folder. */
    char *newest;
    gint64 newest_ns;
};

static char *digest_of(const char *path)
{
    return digest_format(digest_text(0, path));
}

static void add_busy(Trail *trail, const char *start)
{
    char *folder = path_resolve(start);
    for (; !g_hash_table_contains(trail->busy, folder); folder = g_path_get_dirname(folder)) {
        g_hash_table_add(trail->busy, folder);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_ptr_array_add(trail->names, digest_of(path));
        }
    }
    g_free(folder);
}

Trail *trail_new(const Settings *settings, const Inventory *inventory)
{
    Trail *trail = g_new0(Trail, 1);
    trail->inventory = inventory;
    trail->moment_ns = g_get_real_time() * 1000;
    trail->busy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    trail->names = g_ptr_array_new_with_free_func(g_free);
    trail->steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    trail->missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *above = g_path_get_dirname(inventory->bounds->top);
    const char *const busy[] = {above, g_get_home_dir(), g_get_tmp_dir(), "/tmp", "/var/tmp"};
    for (gsize i = 0; i < G_N_ELEMENTS(busy); i++)
        add_busy(trail, busy[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(UNSTORED); i++)
        patterns_add_path(&trail->derived, UNSTORED[i]);
    patterns_add_all(&trail->derived, inventory->bounds->root, settings->build.outputs);
    return trail;
}

void trail_free(Trail *trail)
{
    if (trail == NULL)
        return;
    patterns_clear(&trail->derived);
    g_hash_table_unref(trail->busy);
    g_ptr_array_unref(trail->names);
    g_hash_table_unref(trail->steps);
    g_hash_table_unref(trail->missing);
    g_free(trail->newest);
    g_free(trail);
}

void trail_put_moment(const Trail *trail, JsonWriter *json)
{
    json_put_int(json, "moment_ns", trail->moment_ns);
    json_put_texts(json, "names", trail->names);
}

gboolean trail_is_derived(const Trail *trail, const char *path)
{
    const Bounds *bounds = trail->inventory->bounds;
    return strstr(path, "/__pycache__") != NULL || g_str_has_suffix(path, "/.proctor") ||
           strstr(path, "/.proctor/") != NULL || patterns_cover(&trail->derived, path) ||
           (path_below(bounds->top, path) != NULL && patterns_cover(&bounds->caches, path));
}

static const char *walk(Trail *trail, const char *path, guint links);

/* `path` lies in `folder`, which has no link in it. */
static char *take_step(Trail *trail, const char *folder, const char *path, guint links)
{
    const Inventory *inventory = trail->inventory;
    const char *inside = path_below(inventory->bounds->top, path);
    gboolean is_listed = inside != NULL && !inventory_omits(inventory, inside);
    if (!is_listed && trail_is_derived(trail, path))
        return NULL;
    OsFileInfo info;
    if (os_file_info(path, false, &info) != 0) {
        if (g_hash_table_contains(trail->busy, folder))
            g_hash_table_insert(trail->missing, digest_of(path), g_strdup(path));
        return NULL;
    }
    if (!is_listed && !g_hash_table_contains(trail->busy, path) &&
        info.changed_ns > trail->newest_ns) {
        g_free(trail->newest);
        trail->newest = g_strdup(path);
        trail->newest_ns = info.changed_ns;
    }
    g_autofree char *target = g_file_read_link(path, NULL);
    if (target == NULL)
        return g_strdup(path);
    g_autofree char *whole =
        target[0] == '/' ? g_strdup(target) : g_build_filename(folder, target, NULL);
    return links < MOST_LINKS ? g_strdup(walk(trail, whole, links + 1)) : NULL;
}

/* As the kernel would, since a link on the way or a folder put in another's place counts too. Gives
 * the real path, or NULL where there is no more to learn. */
static const char *walk(Trail *trail, const char *path, guint links)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    const char *folder = "/";
    for (char **name = names; *name != NULL && folder != NULL; name++) {
        if (**name == '\0' || g_str_equal(*name, "."))
            continue;
        g_autofree char *step = g_build_filename(folder, *name, NULL);
        gpointer next = NULL;
        if (!g_hash_table_lookup_extended(trail->steps, step, NULL, &next)) {
            next = g_str_equal(*name, "..") ? g_path_get_dirname(folder)
                                            : take_step(trail, folder, step, links);
            g_hash_table_insert(trail->steps, g_steal_pointer(&step), next);
        }
        folder = next;
    }
    return folder;
}

void trail_add(Trail *trail, const char *path)
{
    if (path[0] == '/')
        (void)walk(trail, path, 0);
}

const char *trail_find_change(const Trail *trail, const Json *json)
{
    if (trail->newest_ns >= json_integer(json, "moment_ns", 0))
        return trail->newest != NULL ? trail->newest : "/";
    const Json *names = json_member(json, "names");
    for (gsize i = 0; i < json_length(names); i++) {
        const char *name = json_text(json_item(names, i), NULL);
        const char *gone = name != NULL ? g_hash_table_lookup(trail->missing, name) : NULL;
        if (gone != NULL)
            return gone;
    }
    return NULL;
}
