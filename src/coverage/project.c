#include "coverage/project.h"

#include "base/regex.h"
#include "base/text.h"
#include "coverage/names.h"
#include "os/disk.h"
#include "os/file.h"
#include "tree/files.h"
#include "tree/path.h"

#include <stdlib.h>
#include <string.h>

struct Project {
    char *root;
    GPtrArray *roots; /* Tidy, and the longest first. */
    GMutex lock;
    GHashTable *exists; /* By path. */

    gsize listed;
    GPtrArray *files;
    GHashTable *by_tail;    /* To a GPtrArray; keys and items point into `files`. */
    GHashTable *go_modules; /* Name to folder. */
};

static int longest_first(gconstpointer a, gconstpointer b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

Project *project_new(const char *root, const char *const *other_roots)
{
    Project *project = g_new0(Project, 1);
    project->root = g_strdup(root);
    project->roots = g_ptr_array_new_with_free_func(g_free);
    project->exists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&project->lock);
    g_ptr_array_add(project->roots, name_tidy(root));
    char *real = os_real_path(root);
    if (real != NULL)
        g_ptr_array_add(project->roots, name_tidy(real));
    free(real);
    for (; other_roots != NULL && *other_roots != NULL; other_roots++)
        g_ptr_array_add(project->roots, name_tidy(*other_roots));
    g_ptr_array_sort(project->roots, longest_first);
    return project;
}

void project_free(Project *project)
{
    g_free(project->root);
    g_ptr_array_unref(project->roots);
    g_mutex_clear(&project->lock);
    g_hash_table_unref(project->exists);
    g_clear_pointer(&project->by_tail, g_hash_table_unref);
    g_clear_pointer(&project->go_modules, g_hash_table_unref);
    g_clear_pointer(&project->files, g_ptr_array_unref);
    g_free(project);
}

const char *project_path(const Project *project, const char *name)
{
    const char *path = NULL;
    for (guint i = 0; path == NULL && i < project->roots->len; i++)
        path = name_below(project->roots->pdata[i], name);
    return path;
}

char *project_folder(const Project *project, const char *folder)
{
    g_autofree char *inside = g_strconcat(folder, "/", NULL);
    const char *path = project_path(project, inside);
    return path != NULL ? name_tidy(path) : NULL;
}

static gboolean is_regular(const char *path)
{
    OsFileInfo info;
    return os_file_info(path, true, &info) == 0 && info.kind == OS_FILE_REGULAR;
}

gboolean project_has(Project *project, const char *path)
{
    gpointer known = NULL;
    g_mutex_lock(&project->lock);
    gboolean asked = g_hash_table_lookup_extended(project->exists, path, NULL, &known);
    g_mutex_unlock(&project->lock);
    if (asked)
        return known != NULL;
    g_autofree char *absolute = g_strconcat(project->root, "/", path, NULL);
    gboolean exists = name_is_inner(path) && is_regular(absolute);
    g_mutex_lock(&project->lock);
    g_hash_table_insert(project->exists, g_strdup(path), exists ? project : NULL);
    g_mutex_unlock(&project->lock);
    return exists;
}

gboolean project_differs(const Project *project, const char *path, const char *name)
{
    OsFileInfo info;
    if (!g_path_is_absolute(name) || os_file_info(name, true, &info) != 0)
        return FALSE;
    if (info.kind != OS_FILE_REGULAR || info.size == 0)
        return TRUE;
    g_autofree char *absolute = g_strconcat(project->root, "/", path, NULL);
    g_autofree char *ours = text_read_file(absolute, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_autofree char *theirs = text_read_file(name, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    return g_strcmp0(ours, theirs) != 0;
}

static guint hash_in_any_case(gconstpointer key)
{
    guint hash = 5381;
    for (const guchar *at = key; *at != '\0'; at++)
        hash = hash * 33 + (*at | 0x20);
    return hash;
}

static gboolean equal_in_any_case(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static void add_go_module(Project *project, const char *path)
{
    g_autofree char *absolute = g_strconcat(project->root, "/", path, NULL);
    g_autofree char *text = text_read_file(absolute, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    g_autoptr(GRegex) form = regex_new("^\\s*module\\s+\"?([^\\s\"]+)", G_REGEX_MULTILINE, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    if (text != NULL && g_regex_match(form, text, 0, &match))
        g_hash_table_insert(project->go_modules, g_match_info_fetch(match, 1), name_tidy(folder));
}

static void list_files(Project *project)
{
    if (!g_once_init_enter(&project->listed))
        return;
    /* That is no project, and may take minutes to list. */
    gboolean is_everything = strcmp(project->root, "/") == 0;
    project->files =
        is_everything ? g_ptr_array_new() : tree_list_files(project->root, &(Exclusions){0}, NULL);
    project->by_tail = g_hash_table_new_full(hash_in_any_case, equal_in_any_case, NULL,
                                             (GDestroyNotify)g_ptr_array_unref);
    project->go_modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < project->files->len; i++) {
        char *path = project->files->pdata[i];
        for (const char *tail = path; tail != NULL; tail = name_next_tail(tail)) {
            GPtrArray *paths = g_hash_table_lookup(project->by_tail, tail);
            if (paths == NULL)
                g_hash_table_insert(project->by_tail, (char *)tail, paths = g_ptr_array_new());
            g_ptr_array_add(paths, path);
        }
        if (strcmp(path_name(path), "go.mod") == 0)
            add_go_module(project, path);
    }
    g_once_init_leave(&project->listed, 1);
}

const GPtrArray *project_ending_in(Project *project, const char *tail)
{
    list_files(project);
    return g_hash_table_lookup(project->by_tail, tail);
}

char *project_go_path(Project *project, const char *name)
{
    list_files(project);
    g_autofree char *module = g_strdup(name);
    for (char *slash; (slash = strrchr(module, '/')) != NULL;) {
        *slash = '\0';
        const char *folder = g_hash_table_lookup(project->go_modules, module);
        if (folder != NULL)
            return name_join(folder, name + (slash - module) + 1);
    }
    return NULL;
}
