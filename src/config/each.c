#include "config/each.h"

#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static void member_free(gpointer data)
{
    Member *member = data;
    g_free(member->path);
    g_free(member->stem);
    g_free(member);
}

static gboolean has_hidden_name(const char *path)
{
    for (const char *name = path; name != NULL; name = strchr(name, '/')) {
        name += *name == '/';
        if (name[0] == '.' && name[1] != '.' && name[1] != '/' && name[1] != '\0')
            return TRUE;
    }
    return FALSE;
}

/* Editors and package managers leave files that a wildcard was never meant for. */
static gboolean is_stray(const char *pattern, const char *path)
{
    return (has_hidden_name(path) && !has_hidden_name(pattern)) ||
           (strstr(path, "node_modules/") != NULL && strstr(pattern, "node_modules") == NULL) ||
           (g_str_has_suffix(path, "~") && !g_str_has_suffix(pattern, "~"));
}

static void add_member(GPtrArray *members, GHashTable *paths, const char *root, const char *path)
{
    const char *inside = path_below(root, path);
    path = inside != NULL ? inside : path;
    if (g_hash_table_contains(paths, path))
        return;
    Member *member = g_new0(Member, 1);
    member->path = g_strdup(path);
    g_hash_table_add(paths, member->path);
    g_ptr_array_add(members, member);
}

static gsize length_without_extension(const char *root, const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    if (dot == NULL || dot == name)
        return strlen(path);
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    return g_file_test(absolute, G_FILE_TEST_IS_DIR) ? strlen(path) : (gsize)(dot - path);
}

static GHashTable *count_stems(const GPtrArray *members)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < members->len; i++) {
        const char *stem = ((Member *)members->pdata[i])->stem;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem));
        g_hash_table_insert(counts, g_strdup(stem), GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

static gboolean is_shared(GHashTable *counts, const Member *member)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, member->stem)) > 1;
}

static void set_stem(Member *member, gsize start, gsize end)
{
    g_free(member->stem);
    member->stem = g_strndup(member->path + start, end - start);
}

/* A stem is a stretch of the path. Files that differ only in their extension keep it, and stems
 * that still collide take in one folder after another. */
static void name_members(GPtrArray *members, const char *root)
{
    g_autofree gsize *ends = g_new(gsize, members->len);
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        ends[i] = length_without_extension(root, member->path);
        set_stem(member, 0, ends[i]);
    }
    g_autoptr(GHashTable) twins = count_stems(members);
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        ends[i] = is_shared(twins, member) ? strlen(member->path) : ends[i];
        set_stem(member, (gsize)(path_name(member->path) - member->path), ends[i]);
    }
    for (gboolean grown = TRUE; grown;) {
        grown = FALSE;
        g_autoptr(GHashTable) counts = count_stems(members);
        for (guint i = 0; i < members->len; i++) {
            Member *member = members->pdata[i];
            gsize start = ends[i] - strlen(member->stem);
            if (!is_shared(counts, member) || (start == 0 && member->path[ends[i]] == '\0'))
                continue;
            if (start == 0)
                ends[i] = strlen(member->path);
            else
                start--;
            while (start > 0 && member->path[start - 1] != '/')
                start--;
            set_stem(member, start, ends[i]);
            grown = TRUE;
        }
    }
}

GPtrArray *each_members(const char *root, const char *pattern, const Runner *runner, GError **error)
{
    g_autoptr(GPtrArray) matches = tree_find(root, pattern);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(member_free);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < matches->len; i++) {
        const char *match = matches->pdata[i];
        if (is_stray(pattern, match))
            continue;
        g_autoptr(GPtrArray) projects = NULL;
        if (runner->expand != NULL) {
            g_autofree char *absolute = g_canonicalize_filename(match, root);
            if (!runner->expand(absolute, &projects, error))
                return NULL;
        }
        if (projects == NULL)
            add_member(members, paths, root, match);
        for (guint j = 0; projects != NULL && j < projects->len; j++)
            add_member(members, paths, root, projects->pdata[j]);
    }
    name_members(members, root);
    return g_steal_pointer(&members);
}
