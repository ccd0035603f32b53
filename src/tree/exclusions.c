#include "tree/exclusions.h"

#include "base/glob.h"

#include <string.h>

static const char OWN_MARKER[] = "proctor_skip.yaml";

void exclusions_clear(Exclusions *exclusions)
{
    g_clear_pointer(&exclusions->projects, g_strfreev);
    g_clear_pointer(&exclusions->markers, g_strfreev);
}

static gboolean pattern_matches(const char *written, const char *path)
{
    /* As typed, a folder may have "./" before it, and a slash or a double star after it. */
    g_autofree char *pattern = g_strdup(written);
    while (g_str_has_suffix(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';
    gboolean by_path = strchr(pattern, '/') != NULL || strstr(pattern, "**") != NULL;
    if (g_str_has_suffix(pattern, "/**"))
        pattern[strlen(pattern) - strlen("/**")] = '\0';
    g_autoptr(Glob) glob = glob_new(pattern + (g_str_has_prefix(pattern, "./") ? 2 : 0));

    g_autofree char *folder = g_strdup(path);
    for (;;) {
        char *slash = strrchr(folder, '/');
        if (glob_accepts(glob, by_path || slash == NULL ? folder : slash + 1))
            return TRUE;
        if (slash == NULL)
            return FALSE;
        *slash = '\0';
    }
}

gboolean exclusions_match(char *const *patterns, const char *path)
{
    while (g_str_has_prefix(path, "./"))
        path += 2;
    if (path[0] == '\0' || strcmp(path, ".") == 0)
        return FALSE;
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        if (pattern_matches(*patterns, path))
            return TRUE;
    }
    return FALSE;
}

gboolean exclusions_is_marker(const Exclusions *exclusions, const char *file_name)
{
    return strcmp(file_name, OWN_MARKER) == 0 ||
           (exclusions->markers != NULL &&
            g_strv_contains((const char *const *)exclusions->markers, file_name));
}

static gboolean holds(const char *root, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(root, folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

GHashTable *exclusions_new_memo(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

gboolean exclusions_marked(const Exclusions *exclusions, const char *root, const char *path,
                           GHashTable *seen)
{
    gpointer known = NULL;
    if (strcmp(path, ".") == 0 || g_path_is_absolute(path))
        return FALSE;
    if (g_hash_table_lookup_extended(seen, path, NULL, &known))
        return known != NULL;
    g_autofree char *parent = g_path_get_dirname(path);
    gboolean marked =
        exclusions_marked(exclusions, root, parent, seen) || holds(root, path, OWN_MARKER);
    for (char **name = exclusions->markers; !marked && name != NULL && *name != NULL; name++)
        marked = holds(root, path, *name);
    g_hash_table_insert(seen, g_strdup(path), marked ? seen : NULL);
    return marked;
}
