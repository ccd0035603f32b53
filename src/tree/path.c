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
