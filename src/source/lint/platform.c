#include "source/lint/platform.h"

#include "base/regex.h"
#include "base/text.h"
#include "tree/path.h"

#include <string.h>

static gboolean exists(const LintFile *file, const char *path, const char *ending)
{
    g_autofree char *full = g_strconcat(file->project->request->root, "/", path, ending, NULL);
    return g_file_test(full, G_FILE_TEST_EXISTS);
}

gboolean platform_is_unity(const LintFile *file)
{
    g_autofree char *folder = g_strdup(file->path);
    for (char *end; (end = strrchr(folder, '/')) != NULL;) {
        *end = '\0';
        /* Other folders of a Unity project often hold tests for plain .NET. */
        g_autofree char *name = g_path_get_basename(folder);
        gboolean is_compiled = g_str_equal(name, "Assets") || g_str_equal(name, "Packages");
        if (is_compiled && exists(file, folder, "/../ProjectSettings/ProjectVersion.txt"))
            return TRUE;
    }
    return lint_file_uses(file, "unity") || exists(file, file->path, ".meta") ||
           sketch_find(file->sketch, "unity", sketch_whole(file->sketch), NULL);
}

static gboolean names_old_nunit(const char *root, const char *path)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autoptr(TextSource) source = text_open(full, NULL);
    gsize length = 0;
    return source != NULL &&
           regex_finds("(?i)\"(?:NUnit\"[^>]*|nunit\\.framework, )Version=\"?(?:2\\.|3\\.[0-8]\\b)",
                       text_peek(source, G_MAXSIZE, &length));
}

gboolean platform_has_recent_nunit(const LintFile *file)
{
    if (platform_is_unity(file))
        return FALSE;
    const LintRequest *request = file->project->request;
    gboolean has_project = FALSE;
    for (guint i = 0; i < request->files->len; i++) {
        const char *path = request->files->pdata[i];
        gboolean is_project = g_str_has_suffix(path, ".csproj");
        if (!is_project && !g_str_has_suffix(path, ".props"))
            continue;
        g_autofree char *folder = g_path_get_dirname(path);
        if (path_below(folder, file->path) == NULL)
            continue;
        if (names_old_nunit(request->root, path))
            return FALSE;
        has_project |= is_project;
    }
    return has_project;
}
