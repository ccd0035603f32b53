#include "base/state_folder.h"

#include "base/diag.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    MOST_NAME_BYTES = 60,
};

char *state_folder_path(const char *part)
{
    const char *home = g_getenv("PROCTOR_HOME");
    g_autofree char *path = home != NULL && *home != '\0'
                                ? g_build_filename(home, part, NULL)
                                : g_build_filename(g_get_user_state_dir(), "proctor", part, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *state_folder_make(const char *part, GError **error)
{
    g_autofree char *path = state_folder_path(part);
    if (g_mkdir_with_parents(path, 0700) != 0) {
        diag_set_errno(error, errno, "cannot create proctor's state folder");
        diag_at(error, "%s", path);
        diag_next(error, "set PROCTOR_HOME to a folder that you can write");
        return NULL;
    }
    return g_steal_pointer(&path);
}

char *state_folder_make_dated(const char *part, const char *name, GError **error)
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
            diag_set_errno(error, errno, "cannot create %s", path);
            diag_next(error, "free some space, or move the state folder with PROCTOR_HOME");
            return NULL;
        }
        g_free(path);
        path = g_strdup_printf("%s/%s-%s-%u", parent, time, plain, number);
    }
    return g_steal_pointer(&path);
}
