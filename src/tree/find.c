#include "tree/find.h"

#include "base/glob.h"
#include "os/file.h"
#include "os/path.h"
#include "tree/path.h"

#include <string.h>

typedef struct {
    GString *path;      /* Of the entry at hand, as the system needs it. */
    gsize shown_from;   /* Where the part of `path` that is returned begins. */
    gsize matched_from; /* Where the part that `glob` describes begins. */
    const Glob *glob;
    guint depth;
    guint double_star_depth; /* From here down, it is a double star that enters folders. */
    gboolean folders_only;
    GPtrArray *found;
} Search;

static gboolean is_folder(const char *path, OsFileKind kind)
{
    return kind == OS_FILE_FOLDER ||
           (kind == OS_FILE_LINK && g_file_test(path, G_FILE_TEST_IS_DIR));
}

static gboolean may_enter(const Search *search, const char *name, OsFileKind kind)
{
    if (search->depth < search->double_star_depth)
        return is_folder(search->path->str, kind);
    return kind == OS_FILE_FOLDER && strcmp(name, ".git") != 0 && strcmp(name, ".proctor") != 0;
}

static void search_folder(Search *search);

static bool visit(const char *name, OsFileKind kind, void *data)
{
    Search *search = data;
    gsize parent_length = search->path->len;
    const char *path = g_string_append(search->path, name)->str;
    if (glob_accepts(search->glob, path + search->matched_from) &&
        (!search->folders_only || is_folder(path, kind)))
        g_ptr_array_add(search->found, g_strdup(path + search->shown_from));
    if (may_enter(search, name, kind) && glob_reaches(search->glob, path + search->matched_from)) {
        g_string_append_c(search->path, '/');
        search->depth++;
        search_folder(search);
        search->depth--;
    }
    g_string_truncate(search->path, parent_length);
    return true;
}

/* A folder that is missing or closed to us holds no match. */
static void search_folder(Search *search)
{
    g_autofree char *folder = g_strdup(search->path->str);
    os_folder_list(folder, visit, search);
}

/* The length of the leading folders that have no wildcard, with their last slash. */
static gsize plain_folders_length(const char *pattern)
{
    gsize length = 0;
    for (gsize i = 0; pattern[i] != '\0' && strchr("*?[{", pattern[i]) == NULL; i++) {
        if (pattern[i] == '/')
            length = i + 1;
        else if (pattern[i] == '\\' && pattern[i + 1] != '\0')
            i++;
    }
    return length;
}

static guint double_star_depth(const char *pattern)
{
    const char *stars = strstr(pattern, "**");
    if (stars == NULL)
        return G_MAXUINT;
    guint depth = 0;
    for (; pattern < stars; pattern++)
        depth += *pattern == '/';
    return depth;
}

GPtrArray *tree_find(const char *folder, const char *pattern)
{
    g_autofree char *respelled = os_glob_respell(g_strdup(pattern));
    pattern = respelled;
    while (g_str_has_prefix(pattern, "./") && pattern[2] != '\0' && pattern[2] != '/')
        pattern += 2;
    gboolean folders_only = strlen(pattern) > 1 && g_str_has_suffix(pattern, "/");
    g_autofree char *whole = g_strndup(pattern, strlen(pattern) - folders_only);

    g_autoptr(GString) path = g_string_new(NULL);
    if (!g_path_is_absolute(whole))
        g_string_printf(path, "%s/", folder);
    Search search = {.path = path,
                     .shown_from = path->len,
                     .folders_only = folders_only,
                     .found = g_ptr_array_new_with_free_func(g_free)};

    gsize plain_length = glob_has_wildcard(whole) ? plain_folders_length(whole) : strlen(whole);
    g_autofree char *plain_pattern = g_strndup(whole, plain_length);
    g_autofree char *plain = glob_unescape(plain_pattern);
    g_string_append(path, plain);
    const char *rest = whole + plain_length;
    if (*rest == '\0') {
        OsFileInfo info;
        if (os_file_info(path->str, false, &info) == 0 &&
            (!folders_only || is_folder(path->str, info.kind)))
            g_ptr_array_add(search.found, g_steal_pointer(&plain));
        return search.found;
    }

    g_autoptr(Glob) glob = glob_new(rest);
    search.glob = glob;
    search.matched_from = path->len;
    search.double_star_depth = double_star_depth(rest);
    search_folder(&search);
    tree_sort_paths(search.found);
    return search.found;
}

void tree_sort_paths(GPtrArray *paths)
{
    g_ptr_array_sort(paths, path_compare);
}

GPtrArray *tree_expand_words(char *const *words)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (; *words != NULL; words++) {
        guint before = paths->len;
        OsFileInfo info;
        if (glob_has_wildcard(*words) && os_file_info(*words, false, &info) != 0)
            g_ptr_array_extend_and_steal(paths, tree_find(".", *words));
        if (paths->len == before)
            g_ptr_array_add(paths, g_strdup(*words));
    }
    return paths;
}
