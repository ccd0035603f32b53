#include "base/state_folder.h"

#include "base/diag.h"

#include <errno.h>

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
