#include "workspace/paths.h"

#include "base/diag.h"
#include "base/escape.h"
#include "os/disk.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

char *path_join(const char *folder, const char *name)
{
    return g_strconcat(folder, "/", name, NULL);
}

const char *path_seen_from(const char *folder, const char *path)
{
    const char *inside = path_below(folder, path);
    return inside != NULL ? inside : path;
}

char *path_moved(const char *path, const char *from, const char *to)
{
    const char *inside = path_below(from, path);
    return inside != NULL ? g_canonicalize_filename(inside, to) : NULL;
}

char *path_resolve(const char *path)
{
    char *real = os_real_path(path);
    if (real != NULL) {
        char *copy = g_strdup(real);
        free(real);
        return copy;
    }
    g_autofree char *parent = g_path_get_dirname(path);
    if (strcmp(parent, path) == 0)
        return g_steal_pointer(&parent);
    g_autofree char *real_parent = path_resolve(parent);
    g_autofree char *name = g_path_get_basename(path);
    return g_build_filename(real_parent, name, NULL);
}

gboolean path_is_taken(const char *path)
{
    OsFileInfo info;
    int code = os_file_info(path, false, &info);
    return code != ENOENT && code != ENOTDIR;
}

char *path_display(const char *path)
{
    GString *text = g_string_new(NULL);
    escape_terminal(text, path);
    return g_string_free(text, FALSE);
}

gboolean path_fail(GError **error, int code, const char *verb, const char *path)
{
    g_autofree char *shown = path_display(path);
    diag_set_errno(error, code, "cannot %s %s", verb, shown);
    if (code == ENOSPC || code == EFBIG || code == EDQUOT)
        return diag_next(error, "free some disk space, or set PROCTOR_HOME to a disk that has it");
    return diag_next(error, "check that path's owner and permissions, or have git ignore it");
}
