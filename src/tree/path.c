#include "tree/path.h"

#include "os/path.h"

#include <glib.h>
#include <string.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

const char *path_below(const char *folder, const char *path)
{
    if (strcmp(folder, ".") == 0)
        return g_path_is_absolute(path) ? NULL : path;
    gsize length = strlen(folder) - g_str_has_suffix(folder, "/");
    if (!os_path_starts_with(path, folder, length) ||
        (!os_is_separator(path[length]) && path[length] != '\0'))
        return NULL;
    return path[length] == '\0' || path[length + 1] == '\0' ? "." : path + length + 1;
}

gboolean path_is_below_any(const GPtrArray *folders, const char *path)
{
    for (guint i = 0; i < folders->len; i++) {
        if (path_below(folders->pdata[i], path) != NULL)
            return TRUE;
    }
    return FALSE;
}

gboolean path_passes_through(GHashTable *folders, const char *path)
{
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        if (g_hash_table_contains(folders, folder))
            return TRUE;
    }
    return FALSE;
}

gboolean path_go_up(char **folder)
{
    g_autofree char *child = *folder;
    *folder = g_path_get_dirname(child);
    return strcmp(*folder, child) != 0;
}

int path_compare(gconstpointer one, gconstpointer other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}
