#include "workspace/paths.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/state_folder.h"
#include "os/disk.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAME_BYTES = 60,
};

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

char *path_make_dated(const char *part, const char *name, GError **error)
{
    g_autofree char *parent = state_folder_make(part, error);
    if (parent == NULL)
        return NULL;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *plain = g_strcanon(g_strndup(name, MOST_NAME_BYTES),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
    g_autofree char *path = g_strdup_printf("%s/%s-%s", parent, time, plain);
    for (guint number = 2; g_mkdir(path, 0700) != 0; number++) {
        if (errno != EEXIST) {
            path_fail(error, errno, "create", path);
            return NULL;
        }
        g_free(path);
        path = g_strdup_printf("%s/%s-%s-%u", parent, time, plain, number);
    }
    return g_steal_pointer(&path);
}

gboolean path_fail(GError **error, int code, const char *verb, const char *path)
{
    g_autofree char *shown = path_display(path);
    diag_set_errno(error, code, "cannot %s %s", verb, shown);
    if (code == ENOSPC || code == EFBIG || code == EDQUOT)
        return diag_next(error, "free some disk space, or set PROCTOR_HOME to a disk that has it");
    return diag_next(error, "check that path's owner and permissions, or have git ignore it");
}
