#include "plan/sharing.h"

#include "model/placement.h"

#include <string.h>

char *sharing_name_file(const Suite *suite, const char *path)
{
    if (path == NULL || strcmp(path, "stdout") == 0 || strstr(path, "PROCTOR_OUT") != NULL ||
        strstr(path, "PROCTOR_RESULTS") != NULL || strstr(path, "PROCTOR_COVERAGE") != NULL)
        return NULL;
    gboolean is_own = strstr(path, "PROCTOR_SUITE") != NULL || strstr(path, "PROCTOR_PATH") != NULL;
    g_autofree char *folder = g_canonicalize_filename(suite->cwd != NULL ? suite->cwd : ".", "/");
    g_autofree char *file = g_canonicalize_filename(path, folder);
    return g_strconcat("file ", file, " ", is_own ? suite->name : "", NULL);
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
