/* The packages that a suite's folder imports, read without Go. */
#include "runners/go/go.h"

#include "base/regex.h"
#include "base/text.h"
#include "runners/arguments.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

static char *folder_with(const char *folder, const char *name)
{
    if (tree_has_file(folder, name))
        return g_strdup(folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) != 0 ? folder_with(parent, name) : NULL;
}

/* Any quoted text that starts with the module's name is taken for an import. */
static gboolean add_package(const char *folder, const char *root, const char *module,
                            GPtrArray *paths)
{
    if (path_is_below_any(paths, folder))
        return TRUE;
    g_ptr_array_add(paths, g_strdup(folder));
    if (strcmp(folder, root) == 0)
        return TRUE;
    gboolean is_certain = TRUE;
    g_autoptr(GPtrArray) files = tree_find(folder, "**/*.go");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *text = tree_read_file(folder, files->pdata[i]);
        /* C headers and relative paths lead where no import shows. */
        if (text == NULL || strstr(text, "import \"C\"") != NULL || strstr(text, "\"..") != NULL)
            return FALSE;
        for (const char *at = text; (at = strstr(at, module)) != NULL; at++) {
            const char *rest = at + strlen(module);
            if (at == text || strchr("\"`", at[-1]) == NULL || strspn(rest, "/\"`") == 0)
                continue;
            g_autofree char *below = g_strndup(rest, strcspn(rest, "\"`\n"));
            g_autofree char *imported = g_strconcat(root, below, NULL);
            is_certain &= add_package(imported, root, module, paths);
        }
    }
    return is_certain;
}

static gboolean add_replacements(const char *manifest, const char *root, GPtrArray *paths)
{
    g_autoptr(GRegex) local = regex_new("=>\\s*(?|\"([./][^\"]*)|([./]\\S*))", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gboolean has_any = g_regex_match(local, manifest, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 1);
        g_ptr_array_add(paths, g_canonicalize_filename(written, root));
    }
    return has_any;
}

static gboolean follow(const RunnerJob *job, GPtrArray *paths)
{
    g_autofree char *root = folder_with(job->path, "go.mod");
    g_autofree char *workspace = folder_with(job->path, "go.work");
    if (root == NULL)
        return FALSE;
    g_autofree char *path = g_build_filename(root, "go.mod", NULL);
    g_autofree char *manifest = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_autofree char *module = regex_first_group("(?m)^\\s*module\\s+\"?([^\\s\"(]+)", manifest);
    if (module == NULL)
        return FALSE;
    /* Another module may import any package of this one, and a word may name any. */
    gboolean is_whole = add_replacements(manifest, root, paths);
    for (Argument arg = arguments_begin(job->args, go_valued); arguments_next(&arg);)
        is_whole |= arg.name_length == 0;
    if (is_whole)
        g_ptr_array_add(paths, g_strdup(root));
    gboolean is_certain = add_package(job->path, root, module, paths);
    g_ptr_array_add(paths, g_steal_pointer(&path));
    g_ptr_array_add(paths, g_build_filename(root, "vendor", NULL));
    if (workspace != NULL)
        g_ptr_array_add(paths, g_strdup(workspace));
    return is_certain && workspace == NULL;
}

const ProjectGraph go_graph = {follow, "*.go", (const char *const[]){"cc", NULL}};
