#include "shards/tree_state.h"

#include "base/parallel.h"
#include "changes/digest.h"
#include "engine/guards/workspace.h"
#include "host/file_set.h"
#include "os/disk.h"
#include "source/language.h"
#include "store/bundle.h"
#include "tree/files.h"
#include "tree/find.h"
#include "tree/git.h"
#include "verdict/wording.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    LARGEST_READ = 32 << 20, /* A larger untracked file goes by its size. */
    FILES_WORTH_A_THREAD = 64,
};

static TreeState *tree_state_new(void)
{
    TreeState *state = g_new0(TreeState, 1);
    state->edited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    state->untracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    state->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return state;
}

void tree_state_free(TreeState *state)
{
    if (state == NULL)
        return;
    g_free(state->tree);
    g_free(state->commit);
    g_hash_table_unref(state->edited);
    g_hash_table_unref(state->untracked);
    g_hash_table_unref(state->written);
    g_free(state);
}

static char *resolve(const char *root, const char *revision)
{
    return git_line(root, GIT_ARGS("rev-parse", "--verify", "--quiet", revision), NULL);
}

char *tree_state_of_commit(const char *root, const char *commit)
{
    g_autofree char *revision = g_strconcat(commit, "^{tree}", NULL);
    gboolean in_git;
    g_free(bounds_find_top(root, &in_git));
    return in_git && commit[0] != '-' ? resolve(root, revision) : NULL;
}

/* Returns the set of untracked paths, absolute; NULL if git has no answer. */
static GHashTable *ask_git(TreeState *state, const Bounds *bounds)
{
    state->tree = resolve(bounds->top, "HEAD^{tree}");
    const char *const *args = GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
                                       "--untracked-files=all", "--ignore-submodules=untracked");
    g_autoptr(GString) status = state->tree != NULL ? git_output(bounds->top, args, NULL) : NULL;
    if (status == NULL) {
        g_clear_pointer(&state->tree, g_free);
        return NULL;
    }
    state->commit = resolve(bounds->top, "HEAD");
    GHashTable *untracked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize offset = 0;
    for (const char *entry; (entry = git_next_field(status, &offset)) != NULL;) {
        const char *name = entry + MIN(strlen(entry), strlen("?? "));
        g_autofree char *path = path_join(bounds->top, name);
        if (entry[0] == '?')
            g_hash_table_add(untracked, g_steal_pointer(&path));
        else if (!patterns_cover(&bounds->exempt, path))
            g_hash_table_insert(state->edited, g_strdup(name),
                                digest_format(file_set_digest(bounds->top, name)));
    }
    return untracked;
}

typedef struct {
    const char *root;
    const GPtrArray *names;
    char **digests; /* NULL for a file that is output. */
} Reading;

/* An empty file may be a log that `tee` has yet to fill. */
static void read_untracked(guint index, gpointer data)
{
    const Reading *reading = data;
    g_autofree char *path = path_join(reading->root, reading->names->pdata[index]);
    OsFileInfo info;
    if (os_file_info(path, true, &info) != 0 || info.kind != OS_FILE_REGULAR || info.size == 0 ||
        os_file_is_own_output(&info))
        return;
    reading->digests[index] = digest_format(
        info.size > LARGEST_READ ? (guint64)info.size : file_set_digest(reading->root, path));
}

static void exempt_bundles(Bounds *bounds, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        if (strcmp(path_name(names->pdata[i]), BUNDLE_EVENTS) != 0)
            continue;
        g_autofree char *path = path_join(bounds->root, names->pdata[i]);
        g_autofree char *folder = g_path_get_dirname(path);
        if (strcmp(folder, bounds->root) != 0)
            patterns_add_path(&bounds->exempt, folder);
    }
}

/* `only` is NULL, or the set of paths that count. */
static void take_untracked(TreeState *state, const Settings *settings, Bounds *bounds,
                           GHashTable *only)
{
    g_autoptr(GPtrArray) all = tree_list_files(bounds->root, &settings->exclusions, NULL);
    exempt_bundles(bounds, all);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *path = path_join(bounds->root, all->pdata[i]);
        if ((only == NULL || g_hash_table_contains(only, path)) &&
            !patterns_cover(&bounds->exempt, path) && !patterns_cover(&bounds->caches, path))
            g_ptr_array_add(names, all->pdata[i]);
    }
    g_autofree char **digests = g_new0(char *, names->len + 1);
    parallel_for(names->len, FILES_WORTH_A_THREAD, read_untracked,
                 &(Reading){bounds->root, names, digests});
    for (guint i = 0; i < names->len; i++) {
        if (digests[i] != NULL)
            g_hash_table_insert(state->untracked, g_strdup(names->pdata[i]), digests[i]);
        else
            g_hash_table_add(state->written, g_strdup(names->pdata[i]));
    }
}

TreeState *tree_state_take(const Settings *settings, char *const *outputs)
{
    TreeState *state = tree_state_new();
    gboolean in_git;
    g_autoptr(Bounds) bounds = workspace_bounds_for(settings, NULL, &in_git);
    patterns_add_all(&bounds->exempt, bounds->root, settings->not_inputs);
    for (; *outputs != NULL; outputs++) {
        g_autofree char *path = path_resolve(*outputs);
        patterns_add_path(&bounds->exempt, path);
        const char *inside = path_below(bounds->root, path);
        if (inside != NULL)
            g_hash_table_add(state->written, g_strdup(inside));
    }
    g_autoptr(GHashTable) untracked = in_git ? ask_git(state, bounds) : NULL;
    if (untracked == NULL || g_hash_table_size(untracked) > 0)
        take_untracked(state, settings, bounds, untracked);
    return state;
}

/* The paths (borrowed) that the two do not have alike. */
static GPtrArray *compare(GHashTable *one, GHashTable *other)
{
    GPtrArray *paths = g_ptr_array_new();
    GHashTableIter each;
    gpointer path;
    gpointer digest;
    for (g_hash_table_iter_init(&each, one); g_hash_table_iter_next(&each, &path, &digest);) {
        if (g_strcmp0(digest, g_hash_table_lookup(other, path)) != 0)
            g_ptr_array_add(paths, path);
    }
    for (g_hash_table_iter_init(&each, other); g_hash_table_iter_next(&each, &path, NULL);) {
        if (!g_hash_table_contains(one, path))
            g_ptr_array_add(paths, path);
    }
    return paths;
}

void tree_state_note_writes(TreeState *state, const Settings *settings, char *const *outputs)
{
    g_autoptr(TreeState) now = tree_state_take(settings, outputs);
    g_autoptr(GPtrArray) paths = compare(state->untracked, now->untracked);
    g_ptr_array_extend_and_steal(paths, compare(state->edited, now->edited));
    for (guint i = 0; i < paths->len; i++)
        g_hash_table_add(state->written, g_strdup(paths->pdata[i]));
}

/* Jobs leave all sorts of files about, so one that only some shards had counts if it is code. */
static gboolean counts(const char *path, const TreeState *one, const TreeState *other)
{
    return language_for_path(path) != NULL || (g_hash_table_contains(one->untracked, path) &&
                                               g_hash_table_contains(other->untracked, path));
}

static char *describe_commit(const TreeState *state)
{
    return state->commit != NULL ? g_strdup_printf("commit %.10s", state->commit)
                                 : g_strdup("no commit");
}

char *tree_state_difference(const TreeState *state, const TreeState *usual, GHashTable *written)
{
    if (g_strcmp0(state->tree, usual->tree) != 0) {
        g_autofree char *own = describe_commit(state);
        g_autofree char *other = describe_commit(usual);
        return g_strdup_printf("%s, against %s", own, other);
    }
    g_autoptr(GPtrArray) paths = compare(state->edited, usual->edited);
    g_autoptr(GPtrArray) untracked = compare(state->untracked, usual->untracked);
    for (guint i = 0; i < untracked->len; i++) {
        char *path = untracked->pdata[i];
        if (!g_hash_table_contains(written, path) && counts(path, state, usual))
            g_ptr_array_add(paths, path);
    }
    tree_sort_paths(paths);
    return paths->len > 0 ? wording_list((const char *const *)paths->pdata, paths->len) : NULL;
}

char *tree_state_edits_since(const TreeState *here, const TreeState *tested, GHashTable *written,
                             gboolean was_tested_here)
{
    g_autoptr(GPtrArray) edited = compare(here->edited, tested->edited);
    g_autoptr(GPtrArray) untracked = compare(here->untracked, tested->untracked);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < edited->len; i++) {
        char *path = edited->pdata[i];
        gboolean is_own_code =
            g_hash_table_contains(here->edited, path) && language_for_path(path) != NULL;
        if (!g_hash_table_contains(written, path) && (was_tested_here || is_own_code))
            g_ptr_array_add(paths, path);
    }
    for (guint i = 0; was_tested_here && i < untracked->len; i++) {
        char *path = untracked->pdata[i];
        if (!g_hash_table_contains(written, path) && language_for_path(path) != NULL)
            g_ptr_array_add(paths, path);
    }
    tree_sort_paths(paths);
    return paths->len > 0 ? wording_list((const char *const *)paths->pdata, paths->len) : NULL;
}

static void put_digest(gpointer path, gpointer digest, gpointer json)
{
    json_put_text(json, path, digest);
}

static void put_path(gpointer path, gpointer unused G_GNUC_UNUSED, gpointer json)
{
    json_put_text(json, NULL, path);
}

void tree_state_put(JsonWriter *json, const TreeState *state)
{
    json_put_optional_text(json, "tree", state->tree);
    json_put_optional_text(json, "commit", state->commit);
    json_open_object(json, "edited");
    g_hash_table_foreach(state->edited, put_digest, json);
    json_close(json);
    json_open_object(json, "untracked");
    g_hash_table_foreach(state->untracked, put_digest, json);
    json_close(json);
    json_open_array(json, "written");
    g_hash_table_foreach(state->written, put_path, json);
    json_close(json);
}

static void take_digests(Json *json, GHashTable *digests)
{
    if (!json_object_is_type(json, json_type_object))
        return;
    json_object_object_foreach(json, path, digest)
    {
        g_hash_table_insert(digests, g_strdup(path), g_strdup(json_text(digest, NULL)));
    }
}

TreeState *tree_state_from_json(const Json *json)
{
    TreeState *state = tree_state_new();
    state->tree = g_strdup(json_text(json, "tree"));
    state->commit = g_strdup(json_text(json, "commit"));
    take_digests(json_member(json, "edited"), state->edited);
    take_digests(json_member(json, "untracked"), state->untracked);
    g_autofree char **written = json_texts(json, "written");
    for (char **path = written; *path != NULL; path++)
        g_hash_table_add(state->written, *path);
    return state;
}
