#include "runners/javascript/package.h"

#include "base/regex.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

Json *package_read(const char *folder)
{
    g_autofree char *file = g_build_filename(folder, "package.json", NULL);
    return json_read_file(file, NULL);
}

gboolean package_depends_on(const Json *package, const char *name)
{
    return json_member(json_member(package, "devDependencies"), name) != NULL ||
           json_member(json_member(package, "dependencies"), name) != NULL;
}

const char *package_script(const Json *package, const char *name)
{
    const char *script = json_text(json_member(package, "scripts"), name);
    if (script == NULL ||
        regex_finds("(?i)\\A\\s*((echo\\b[^&;|]*|exit\\s*\\d*|true|:)\\s*(&&|;)?\\s*)*\\z", script))
        return NULL;
    return script;
}

/* A package of a workspace has its lock file further up. */
const char *package_manager(const char *folder)
{
    static const char *const locks[][2] = {
        {"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"},        {"bun.lock", "bun"},
        {"bun.lockb", "bun"},       {"package-lock.json", "npm"},
    };
    g_autofree char *at = g_strdup(folder);
    do {
        for (gsize i = 0; i < G_N_ELEMENTS(locks); i++) {
            if (tree_has_file(at, locks[i][0]))
                return locks[i][1];
        }
    } while (!tree_has_file(at, ".git") && path_go_up(&at));
    return "npm";
}

gboolean package_sees(const char *folder, const char *name)
{
    g_autofree char *at = g_strdup(folder);
    while (!tree_has_file(at, name)) {
        if (!path_go_up(&at))
            return FALSE;
    }
    return TRUE;
}

char *package_search_path(const char *folder, const char *search_path)
{
    GString *all = g_string_new(NULL);
    g_autofree char *at = g_strdup(folder);
    do {
        g_autofree char *commands = g_build_filename(at, "node_modules", ".bin", NULL);
        if (g_file_test(commands, G_FILE_TEST_IS_DIR))
            g_string_append_printf(all, "%s%s", commands, G_SEARCHPATH_SEPARATOR_S);
    } while (path_go_up(&at));
    if (search_path != NULL)
        g_string_append(all, search_path);
    else if (all->len > 0)
        g_string_truncate(all, all->len - 1);
    return g_string_free(all, FALSE);
}
