#include "tree/scope.h"

#include "base/diag.h"
#include "tree/files.h"
#include "tree/path.h"

#include <string.h>

/* Whether the first `count` files, which are sorted, have one that starts with `prefix`. */
static gboolean is_listed(const GPtrArray *files, guint count, const char *prefix, gboolean whole)
{
    guint low = 0;
    for (guint high = count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(files->pdata[middle], prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && strncmp(files->pdata[low], prefix, strlen(prefix) + whole) == 0;
}

static void add_unlisted(GPtrArray *files, guint listed, const char *full, const char *path)
{
    if (!g_file_test(full, G_FILE_TEST_IS_DIR)) {
        if (!is_listed(files, listed, path, TRUE))
            g_ptr_array_add(files, g_strdup(path));
        return;
    }
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    if (g_str_equal(path, ".") || is_listed(files, listed, prefix, FALSE))
        return;
    g_autoptr(GPtrArray) inside = tree_list_files(full, &(Exclusions){0}, NULL);
    for (guint i = 0; i < inside->len; i++)
        g_ptr_array_add(files, g_strconcat(prefix, inside->pdata[i], NULL));
}

void tree_scope_widen(GPtrArray *files, const char *root, const char *const *paths)
{
    guint listed = files->len;
    for (; paths != NULL && *paths != NULL; paths++) {
        g_autofree char *full = g_build_filename(root, *paths, NULL);
        if (g_file_test(full, G_FILE_TEST_EXISTS))
            add_unlisted(files, listed, full, *paths);
    }
    if (files->len > listed)
        g_ptr_array_sort(files, path_compare);
}

gboolean tree_scope_find(TreeScope *scope, const char *root, const Exclusions *exclusions,
                         char *const *words, GError **error)
{
    scope->files = tree_list_files(root, exclusions, NULL);
    if (words[0] != NULL)
        scope->paths = g_new0(char *, g_strv_length((char **)words) + 1);
    for (guint i = 0; words[i] != NULL; i++) {
        g_autofree char *full = g_canonicalize_filename(words[i], NULL);
        if (!g_file_test(full, G_FILE_TEST_EXISTS)) {
            diag_set(error, "there is no file or folder '%s'", words[i]);
            return diag_next(error, "give a path from the current folder, or none for the project");
        }
        scope->paths[i] = g_strdup(path_below(root, full));
        if (scope->paths[i] == NULL) {
            diag_set(error, "'%s' is outside the project at %s", words[i], root);
            return diag_next(error, "choose its project with -C DIR");
        }
    }
    tree_scope_widen(scope->files, root, (const char *const *)scope->paths);
    return TRUE;
}

void tree_scope_clear(TreeScope *scope)
{
    g_clear_pointer(&scope->files, g_ptr_array_unref);
    g_clear_pointer(&scope->paths, g_strfreev);
}
