#include "coverage/source_text.h"

#include "base/text.h"
#include "os/disk.h"
#include "os/file.h"
#include "tree/path.h"

#include <stdlib.h>
#include <string.h>

gsize coverage_source_size(const Coverage *coverage, const CoverageFile *file)
{
    g_autofree char *path = g_build_filename(coverage->root, file->path, NULL);
    OsFileInfo info;
    gboolean fits =
        file->found && os_file_info(path, true, &info) == 0 && info.size <= TEXT_SMALL_FILE_LIMIT;
    return fits ? (gsize)info.size : 0;
}

/* Such as .env, .git/config and, where the root is someone's home, .ssh. */
static gboolean is_hidden(const char *path)
{
    return (path[0] == '.' && !g_str_has_prefix(path, ".github/")) || strstr(path, "/.") != NULL;
}

static const char *find_objection(const char *real_root, const char *real)
{
    if (real_root == NULL || real == NULL)
        return "it is not in this checkout";
    /* The top of the file system is where a container starts, and is no project. */
    const char *path = strcmp(real_root, "/") != 0 ? path_below(real_root, real) : NULL;
    if (path == NULL)
        return "it is outside the project";
    return is_hidden(path) ? "it is hidden" : NULL;
}

char *coverage_source_text(const Coverage *coverage, const CoverageFile *file, const char **why_not)
{
    *why_not = file->in_project ? "it is not in this checkout" : "it is outside the project";
    if (!file->found)
        return NULL;
    g_autofree char *path = g_build_filename(coverage->root, file->path, NULL);
    char *real_root = os_real_path(coverage->root), *real = os_real_path(path);
    *why_not = find_objection(real_root, real);
    gsize length = 0;
    g_autofree char *text =
        *why_not == NULL ? text_read_file(real, TEXT_SMALL_FILE_LIMIT, &length, NULL) : NULL;
    free(real_root);
    free(real);
    if (*why_not == NULL && (text == NULL || strlen(text) != length))
        *why_not = "it is not readable text of up to 16 MiB";
    return *why_not == NULL ? g_steal_pointer(&text) : NULL;
}
