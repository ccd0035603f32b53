#include "coverage/scope.h"

#include "base/glob.h"
#include "base/text.h"
#include "coverage/names.h"
#include "tree/file_role.h"

#include <string.h>

enum {
    HEAD_BYTES = 2048,
};

/* Where a project keeps copies of other people's code, and its build tools their own. With a
 * capital, "Vendor" is more often a part of the product. */
static const char foreign_folders[] =
    "{vendor,_vendor,[Vv]endored,{[Tt]hird,3rd}{,_,-}[Pp]arty,subprojects,_deps,obj,CMakeFiles}";

struct CoverageScope {
    char *root;
    Glob *foreign;
    GPtrArray *include, *exclude; /* Glob * */
    GPtrArray *spelt;             /* char *: what each `include` has before its first wildcard. */
};

/* Each pattern also stands for all that is in a folder of that name. As in .gitignore, one with no
 * slash is for a name at any depth. */
static GPtrArray *compile(char *const *patterns)
{
    GPtrArray *globs = g_ptr_array_new_with_free_func((GDestroyNotify)glob_free);
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        const char *start = *patterns + (g_str_has_prefix(*patterns, "./") ? 2 : 0);
        g_autofree char *bare = g_strndup(start, strlen(start) - g_str_has_suffix(start, "/"));
        g_autofree char *pattern =
            g_strconcat(strchr(*patterns, '/') == NULL ? "**/" : "", bare, NULL);
        g_autofree char *inside = g_strconcat(pattern, "/**", NULL);
        g_ptr_array_add(globs, glob_new(pattern));
        if (!g_str_has_suffix(pattern, "*"))
            g_ptr_array_add(globs, glob_new(inside));
    }
    return globs;
}

CoverageScope *coverage_scope_new(const char *root, const CoverageSetting *setting)
{
    CoverageScope *scope = g_new0(CoverageScope, 1);
    char **include = setting != NULL ? setting->include : NULL;
    scope->root = g_strdup(root);
    scope->foreign = glob_new(foreign_folders);
    scope->include = compile(include);
    scope->exclude = compile(setting != NULL ? setting->exclude : NULL);
    scope->spelt = g_ptr_array_new_with_free_func(g_free);
    for (; include != NULL && *include != NULL; include++) {
        g_autofree char *start = g_strndup(*include, strcspn(*include, "*?[{"));
        g_ptr_array_add(scope->spelt, name_tidy(start));
    }
    return scope;
}

void coverage_scope_free(CoverageScope *scope)
{
    if (scope == NULL)
        return;
    g_free(scope->root);
    glob_free(scope->foreign);
    g_ptr_array_unref(scope->include);
    g_ptr_array_unref(scope->exclude);
    g_ptr_array_unref(scope->spelt);
    g_free(scope);
}

static gboolean matches(const GPtrArray *globs, const char *path, gboolean root_unknown)
{
    for (; path != NULL; path = root_unknown ? name_next_tail(path) : NULL) {
        for (guint i = 0; i < globs->len; i++) {
            if (glob_accepts(globs->pdata[i], path))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean coverage_scope_admits(const CoverageScope *scope, const char *path, gboolean root_unknown)
{
    return (scope->include->len == 0 || matches(scope->include, path, root_unknown)) &&
           !matches(scope->exclude, path, root_unknown);
}

static gboolean says_it_is_generated(const CoverageScope *scope, const char *path)
{
    g_autofree char *absolute = g_build_filename(scope->root, path, NULL);
    g_autoptr(TextSource) source =
        g_file_test(absolute, G_FILE_TEST_IS_REGULAR) ? text_open(absolute, NULL) : NULL;
    gsize length = 0;
    const char *head = source != NULL ? text_peek(source, HEAD_BYTES, &length) : "";
    return file_text_is_generated(head, length);
}

static gboolean is_in_foreign_folder(const CoverageScope *scope, const char *path)
{
    /* Below src/main, folders spell a package's name. */
    for (; path != NULL && !g_str_has_prefix(path, "src/main/"); path = name_next_tail(path)) {
        g_autofree char *name = g_strndup(path, strcspn(path, "/"));
        if (path[strlen(name)] == '/' && glob_accepts(scope->foreign, name))
            return TRUE;
    }
    return FALSE;
}

gboolean coverage_scope_is_product(const CoverageScope *scope, const char *path)
{
    const char *rest = path;
    for (guint i = 0; i < scope->spelt->len; i++) {
        const char *below = name_below(scope->spelt->pdata[i], path);
        if (strcmp(scope->spelt->pdata[i], path) == 0)
            return TRUE;
        rest = below != NULL && below > rest ? below : rest;
    }
    return !is_in_foreign_folder(scope, rest) && !name_is_dependency(rest) && !file_is_test(rest) &&
           !file_is_tooling(path) && !file_is_generated(rest) && !says_it_is_generated(scope, path);
}
