#include "artifacts/names.h"

#include "base/glob.h"
#include "tree/path.h"

static gboolean matches_assembly(const Glob *glob, char *name)
{
    g_autofree char *file = g_strconcat(name, ".dll", NULL);
    return glob_accepts(glob, name) || glob_accepts(glob, file);
}

static gboolean matches_with_or_without_lib(const Glob *glob, const char *name)
{
    return glob_accepts(glob, name) ||
           (g_str_has_prefix(name, "lib") && glob_accepts(glob, name + strlen("lib")));
}

/* A ban that misses passes in silence, so every usual way to name a library counts. */
static gboolean matches_library(const Glob *glob, char *path)
{
    char *name = (char *)path_name(g_strdelimit(path, "\\", '/'));
    if (glob_accepts(glob, path) || matches_assembly(glob, name))
        return TRUE;
    gboolean is_versioned = strstr(name, ".so.") != NULL;
    for (;;) {
        if (matches_with_or_without_lib(glob, name))
            return TRUE;
        if (g_str_has_suffix(name, ".so"))
            is_versioned = FALSE;
        else if (!is_versioned && !g_str_has_suffix(name, ".dll") &&
                 !g_str_has_suffix(name, ".dylib"))
            return FALSE;
        *strrchr(name, '.') = '\0';
    }
}

/* A namespace is there if one below it is. */
static gboolean matches_namespace(const Glob *glob, char *name)
{
    while (!glob_accepts(glob, name)) {
        char *dot = strrchr(name, '.');
        if (dot == NULL)
            return FALSE;
        *dot = '\0';
    }
    return TRUE;
}

static gboolean matches_resource(const Glob *glob, char *name)
{
    return glob_accepts(glob, name) || glob_accepts(glob, path_name(name));
}

/* WPF writes a page's path as a URI. */
static gboolean matches_packed(const Glob *glob, char *name)
{
    g_autofree char *plain = g_uri_unescape_string(name, NULL);
    return matches_resource(glob, name) || (plain != NULL && matches_resource(glob, plain));
}

static const struct {
    gboolean (*matches)(const Glob *glob, char *name); /* May change `name`. */
    gboolean ignores_case;                             /* As what loads them does. */
} rules[NAMES_COUNT] = {
    [NAMES_ASSEMBLIES] = {matches_assembly, TRUE},   [NAMES_LIBRARIES] = {matches_library, TRUE},
    [NAMES_NAMESPACES] = {matches_namespace, FALSE}, [NAMES_RESOURCES] = {matches_resource, FALSE},
    [NAMES_PACKED] = {matches_packed, TRUE},
};

static char *spell(NameList list, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return rules[list].ignores_case ? g_utf8_strdown(valid, -1) : g_steal_pointer(&valid);
}

void names_find(const Binary *binary, NameList list, const char *pattern, GPtrArray *found)
{
    g_autofree char *spelt = pattern != NULL ? spell(list, pattern) : NULL;
    g_autoptr(Glob) glob = pattern != NULL ? glob_new(spelt) : NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, binary->names[list]);
    for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);) {
        g_autofree char *copy = glob != NULL ? spell(list, name) : NULL;
        if (glob == NULL || rules[list].matches(glob, copy))
            g_ptr_array_add(found, name);
    }
}
