#include "plan/sharing.h"

#include "base/glob.h"
#include "base/regex.h"
#include "model/metric.h"
#include "model/placement.h"
#include "tree/path.h"

#include <string.h>

/* What follows the variable `name` and a slash at the start of `path`, or else NULL. */
static const char *after_variable(const char *path, const char *name)
{
    if (path[0] != '$')
        return NULL;
    gboolean braced = path[1] == '{';
    const char *start = path + 1 + braced;
    const char *end = braced ? "}/" : "/";
    return g_str_has_prefix(start, name) && g_str_has_prefix(start + strlen(name), end)
               ? start + strlen(name) + strlen(end)
               : NULL;
}

const char *sharing_folder_of(const Suite *suite, const char *cwd, const char **path)
{
    const char *in_root = after_variable(*path, "PROCTOR_ROOT");
    const char *in_match = suite->path != NULL ? after_variable(*path, "PROCTOR_PATH") : NULL;
    if (in_root == NULL && in_match == NULL)
        return cwd != NULL ? cwd : ".";
    *path = in_root != NULL ? in_root : in_match;
    return in_root != NULL ? "." : suite->path;
}

/* Other variables stay as they are spelled, so suites that may differ only in them take turns. */
static char *with_own_name(const Suite *suite, const char *path)
{
    if (strchr(path, '$') == NULL)
        return g_strdup(path);
    g_autoptr(GRegex) own =
        regex_new("\\$(\\{PROCTOR_(SUITE|PATH)\\}|PROCTOR_(SUITE|PATH)\\b)", 0, NULL);
    return g_regex_replace_literal(own, path, -1, 0, suite->name, 0, NULL);
}

static void add_file(GPtrArray *files, const char *root, const Suite *suite, const char *path)
{
    if (path == NULL || strcmp(path, "stdout") == 0 || strstr(path, "PROCTOR_OUT") != NULL ||
        strstr(path, "PROCTOR_RESULTS") != NULL || strstr(path, "PROCTOR_COVERAGE") != NULL)
        return;
    g_autofree char *cwd = suite->cwd != NULL ? with_own_name(suite, suite->cwd) : NULL;
    g_autofree char *folder = g_canonicalize_filename(sharing_folder_of(suite, cwd, &path), "/");
    g_autofree char *own = with_own_name(suite, path);
    const char *inside = g_path_is_absolute(own) ? path_below(root, own) : NULL;
    g_ptr_array_add(files, g_canonicalize_filename(inside != NULL ? inside : own,
                                                   inside != NULL ? "/" : folder));
}

typedef struct {
    GHashTable *by_folder; /* From the folder above a first wildcard to a list of those globs. */
    GHashTable *matches;   /* From a glob to a list of the other names that it matches. */
} Globs;

static void note_glob(Globs *globs, char *file)
{
    if (!glob_has_wildcard(file) || g_hash_table_contains(globs->matches, file))
        return;
    g_hash_table_insert(globs->matches, file, g_ptr_array_new());
    g_autofree char *start = g_strndup(file, strcspn(file, "*?[{") + 1);
    g_autofree char *folder = g_path_get_dirname(start);
    if (!g_hash_table_contains(globs->by_folder, folder))
        g_hash_table_insert(globs->by_folder, g_strdup(folder), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(globs->by_folder, folder), file);
}

static void note_match(const Globs *globs, char *file)
{
    g_autofree char *folder = g_strdup(file);
    while (path_go_up(&folder)) {
        const GPtrArray *above = g_hash_table_lookup(globs->by_folder, folder);
        for (guint i = 0; above != NULL && i < above->len; i++) {
            if (strcmp(above->pdata[i], file) != 0 && glob_match(above->pdata[i], file))
                g_ptr_array_add(g_hash_table_lookup(globs->matches, above->pdata[i]), file);
        }
    }
}

static void add_matches(const GPtrArray *by_suite)
{
    GDestroyNotify drop = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GHashTable) by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop);
    g_autoptr(GHashTable) matches = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, drop);
    Globs globs = {by_folder, matches};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < by_suite->len; i++)
        g_ptr_array_extend(all, by_suite->pdata[i], NULL, NULL);
    for (guint i = 0; i < all->len; i++)
        note_glob(&globs, all->pdata[i]);
    if (g_hash_table_size(matches) == 0)
        return;
    for (guint i = 0; i < all->len; i++)
        note_match(&globs, all->pdata[i]);
    for (guint i = 0; i < by_suite->len; i++) {
        GPtrArray *files = by_suite->pdata[i];
        for (guint n = files->len; n-- > 0;) {
            const GPtrArray *others = g_hash_table_lookup(matches, files->pdata[n]);
            for (guint k = 0; others != NULL && k < others->len; k++)
                g_ptr_array_add(files, g_strdup(others->pdata[k]));
        }
    }
}

GPtrArray *sharing_list_files(const Plan *plan, const char *root, gboolean with_coverage)
{
    GPtrArray *by_suite = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan_suite(plan, i)->suite;
        GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
        add_file(files, root, suite, suite->results.from);
        add_file(files, root, suite, suite->log);
        add_file(files, root, suite, with_coverage ? suite->coverage.from : NULL);
        add_file(files, root, suite, suite->metrics != NULL ? suite->metrics->from : NULL);
        g_ptr_array_add(by_suite, files);
    }
    add_matches(by_suite);
    return by_suite;
}

gboolean sharing_changes_tree(const Suite *suite, WorkspaceMode mode)
{
    if (suite->files == NULL || mode >= WORKSPACE_ISOLATE)
        return FALSE;
    for (guint i = 0; i < suite->files->len; i++) {
        const Placement *placement = &g_array_index(suite->files, Placement, i);
        const char *to = placement->to;
        gboolean is_inside = to[0] == '$' ? strstr(to, "PROCTOR_ROOT") != NULL
                                          : !g_path_is_absolute(to) && !g_str_has_prefix(to, "../");
        if (is_inside && !placement->keep && strstr(to, ".proctor/") == NULL)
            return TRUE;
    }
    return FALSE;
}
