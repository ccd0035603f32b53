#include "changes/branch_diff.h"

#include "tree/find.h"
#include "tree/fork_point.h"
#include "tree/git.h"
#include "workspace/paths.h"

#include <string.h>

static gboolean add_listed(const char *top, const char *const *args, GPtrArray *paths,
                           GError **error)
{
    g_autoptr(GString) output = git_output(top, args, error);
    gsize offset = 0;
    for (const char *path; output != NULL && (path = git_next_field(output, &offset)) != NULL;)
        g_ptr_array_add(paths, g_strdup(path));
    return output != NULL;
}

static void add_names_through(const char *top, const char *link, GPtrArray *paths, guint count)
{
    g_autofree char *absolute = path_join(top, link);
    g_autofree char *real = path_resolve(absolute);
    const char *target = path_below(top, real);
    /* One that leads nowhere may have lost its target just now. */
    if (count > 0 && !g_file_test(absolute, G_FILE_TEST_EXISTS))
        g_ptr_array_add(paths, g_strdup(link));
    for (guint i = 0; target != NULL && i < count; i++) {
        const char *rest = path_below(target, paths->pdata[i]);
        if (rest != NULL)
            g_ptr_array_add(paths, g_str_equal(rest, ".") ? g_strdup(link) : path_join(link, rest));
    }
}

GPtrArray *branch_diff(const char *top, const char *base, GError **error)
{
    g_autofree char *fork = fork_point(top, base, error);
    if (fork == NULL)
        return NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func(g_free);
    if (!add_listed(top,
                    GIT_ARGS("diff", "--name-only", "-z", "--no-renames", "--no-ext-diff",
                             "--ignore-submodules=none", fork, "--"),
                    paths, error) ||
        !add_listed(top, GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard"), paths,
                    error) ||
        (paths->len > 0 && !add_listed(top, GIT_ARGS("ls-files", "-z", "--stage"), staged, error)))
        return NULL;
    guint count = paths->len;
    for (guint i = 0; i < staged->len; i++) {
        const char *tab = strchr(staged->pdata[i], '\t');
        if (tab != NULL && g_str_has_prefix(staged->pdata[i], "120000 "))
            add_names_through(top, tab + 1, paths, count);
    }
    tree_sort_paths(paths);
    return g_steal_pointer(&paths);
}
