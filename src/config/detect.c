#include "config/detect.h"

#include "base/diag.h"
#include "config/detect_fallback.h"
#include "config/detect_names.h"
#include "config/detect_unknown.h"
#include "runners/runner.h"
#include "tree/files.h"
#include "tree/path.h"

#include <string.h>

/* Build files for both of a pair describe the same tests, so the first is used alone. */
static const char *const rivals[][2] = {
    {"unity", "dotnet"},
    {"ctest", "meson"},
    {"maven", "gradle"},
};

typedef guint64 RunnerSet; /* A bit for each place in runner_all(). */

typedef struct {
    const char *root;
    const GPtrArray *files;
    GPtrArray *suites;
} Search;

static RunnerSet set_of(const char *name)
{
    for (guint i = 0; runner_all()[i] != NULL; i++) {
        if (strcmp(runner_all()[i]->name, name) == 0)
            return (RunnerSet)1 << i;
    }
    return 0;
}

/* Returns the runners that need not see the folders below. */
static RunnerSet offer(const ProjectFolder *folder, RunnerSet covered, GPtrArray *suites)
{
    guint first = suites->len;
    RunnerSet found = 0, displaced = 0;
    for (guint i = 0; runner_all()[i] != NULL; i++) {
        const Runner *runner = runner_all()[i];
        RunnerSet self = (RunnerSet)1 << i;
        guint before = suites->len;
        if (runner->detect != NULL && !(covered & self) && runner->detect(folder, suites))
            covered |= self;
        found |= suites->len > before ? self : 0;
    }
    for (gsize i = 0; found != 0 && i < G_N_ELEMENTS(rivals); i++)
        displaced |= found & set_of(rivals[i][0]) ? set_of(rivals[i][1]) : 0;
    for (guint i = suites->len; i > first; i--) {
        const char *runner = ((Suite *)suites->pdata[i - 1])->runner;
        if (runner != NULL && (displaced & set_of(runner)))
            g_ptr_array_remove_index(suites, i - 1);
    }
    return covered | displaced;
}

/* The files from `first` up to `end` are those below the folder, whose path with its last slash is
 * their first `prefix` bytes. Sorting has put each subfolder's files next to each other. */
static void search_folder(Search *search, guint first, guint end, gsize prefix, RunnerSet covered)
{
    char **all = (char **)search->files->pdata;
    g_autoptr(GPtrArray) files = g_ptr_array_sized_new(end - first);
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = first; i < end; i++) {
        char *file = all[i] + prefix;
        gsize length = strcspn(file, "/");
        g_ptr_array_add(files, file);
        if (i == first || strncmp(all[i - 1] + prefix, file, length + 1) != 0) {
            g_hash_table_add(entries, g_strndup(file, length));
            g_array_append_val(starts, i);
        }
    }
    g_array_append_val(starts, end);

    g_autofree char *path = prefix > 0 ? g_strndup(all[first], prefix - 1) : g_strdup(".");
    g_autofree char *absolute = g_canonicalize_filename(path, search->root);
    ProjectFolder folder = {search->root, path, absolute, files, entries};
    covered = offer(&folder, covered, search->suites);

    for (guint i = 0; i + 1 < starts->len; i++) {
        guint start = g_array_index(starts, guint, i);
        const char *slash = strchr(all[start] + prefix, '/');
        if (slash != NULL)
            search_folder(search, start, g_array_index(starts, guint, i + 1),
                          (gsize)(slash + 1 - all[start]), covered);
    }
}

/* Git may ignore a marker, and a runner may name projects in folders that it was not shown. */
static void drop_excluded(const Settings *settings, const char *root, GPtrArray *suites)
{
    g_autoptr(GHashTable) seen = exclusions_new_memo();
    for (guint i = suites->len; i > 0; i--) {
        g_autofree char *folder = detected_folder(root, suites->pdata[i - 1]);
        if (exclusions_match(settings->exclusions.projects, folder) ||
            exclusions_marked(&settings->exclusions, root, folder, seen))
            g_ptr_array_remove_index(suites, i - 1);
    }
}

static GPtrArray *suites_among(const Settings *settings, const char *root, const GPtrArray *files)
{
    Search search = {root, files, g_ptr_array_new_with_free_func((GDestroyNotify)suite_free)};
    search_folder(&search, 0, files->len, 0, 0);
    detect_fallbacks(root, files, search.suites);
    drop_excluded(settings, root, search.suites);
    detect_name_suites(root, search.suites);
    return search.suites;
}

static gboolean any_below(const GPtrArray *files, const char *folder)
{
    for (guint i = 0; i < files->len; i++) {
        if (path_below(folder, files->pdata[i]) != NULL)
            return TRUE;
    }
    return FALSE;
}

/* Other people's repositories are vendored code, unless there is nothing else. */
static GPtrArray *find_suites(Settings *settings, const char *root, GPtrArray **files)
{
    g_autoptr(GPtrArray) repositories = g_ptr_array_new_with_free_func(g_free);
    *files = tree_list_files(root, &settings->exclusions, repositories);
    g_autoptr(GPtrArray) suites = suites_among(settings, root, *files);
    if (repositories->len > 0 && suites->len == 0) {
        g_ptr_array_unref(*files);
        *files = tree_list_files(root, &settings->exclusions, NULL);
        return suites_among(settings, root, *files);
    }
    if (repositories->len > 0) {
        g_ptr_array_add(repositories, NULL);
        g_autofree char *list = g_strjoinv(", ", (char **)repositories->pdata);
        g_ptr_array_add(settings->notes,
                        g_strdup_printf("did not search other owners' repositories: %.300s", list));
    }
    g_autofree char *unknown =
        suites->len > 0 ? detect_unknown_projects(root, *files, suites) : NULL;
    if (unknown != NULL)
        g_ptr_array_add(settings->notes,
                        g_strdup_printf("no suite runs the tests of %s: proctor has no runner for "
                                        "them, so give each a `run` command in " SETTINGS_FILE_NAME,
                                        unknown));
    return g_steal_pointer(&suites);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Suite *const *)a)->name, (*(Suite *const *)b)->name);
}

static void say_none(const char *root, const GPtrArray *files, const char *unknown, GError **error)
{
    if (unknown != NULL)
        diag_set(error, "proctor has no runner for the tests of %s", unknown);
    else if (g_ptr_array_find_with_equal_func((GPtrArray *)files, "CMakeLists.txt", g_str_equal,
                                              NULL))
        diag_set(error,
                 "found no tests in %s: its CMake files declare none, with enable_testing() "
                 "and add_test()",
                 root);
    else
        diag_set(error, "found no tests in %s", root);
}

static gboolean adopt(Settings *settings, const GPtrArray *files, GPtrArray *suites, GError **error)
{
    if (suites->len == 0) {
        g_autofree char *unknown = detect_unknown_projects(settings->root, files, suites);
        say_none(settings->root, files, unknown, error);
        return diag_next(error,
                         "name the command with 'proctor run -- COMMAND', or in " SETTINGS_FILE_NAME
                         ": suites: {unit: {run: COMMAND}}");
    }
    g_ptr_array_sort(suites, compare_names);
    for (guint i = 0; i < suites->len; i++) {
        Suite *suite = g_steal_pointer(&suites->pdata[i]);
        suite->origin = SUITE_DETECTED;
        settings_add_suite(settings, suite);
    }
    return TRUE;
}

gboolean settings_detect_all(Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) files = NULL;
    g_autoptr(GPtrArray) suites = find_suites(settings, settings->root, &files);
    return adopt(settings, files, suites, error);
}

/* Keeps the projects inside `subfolder`, and those that it is inside; or all, if that is none. */
static void narrow(Settings *settings, GPtrArray *suites, const char *subfolder)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
    for (guint i = suites->len; i > 0; i--) {
        g_autofree char *folder = detected_folder(settings->root, suites->pdata[i - 1]);
        if (path_below(subfolder, folder) == NULL && path_below(folder, subfolder) == NULL)
            g_ptr_array_add(others, g_ptr_array_steal_index_fast(suites, i - 1));
    }
    if (suites->len == 0)
        g_ptr_array_extend_and_steal(suites, g_steal_pointer(&others));
    g_ptr_array_add(settings->notes,
                    others != NULL && others->len > 0
                        ? g_strdup_printf("only the suites for %s, of the project in %s", subfolder,
                                          settings->root)
                        : g_strdup_printf("the project starts in %s", settings->root));
}

gboolean settings_detect(Settings *settings, GError **error)
{
    if (settings->declares_suites)
        return TRUE;
    g_autofree char *here = g_get_current_dir();
    const char *subfolder = path_below(settings->root, here);
    if (settings->file != NULL || subfolder == NULL || strcmp(subfolder, ".") == 0)
        return settings_detect_all(settings, error);

    g_autoptr(GPtrArray) files = NULL;
    g_autoptr(GPtrArray) suites = find_suites(settings, settings->root, &files);
    /* An example or an ignored folder is no part of the project around it, but may be one itself.
     */
    if (!any_below(files, subfolder) || suites->len == 0) {
        g_autoptr(GPtrArray) own_files = NULL;
        g_autoptr(GPtrArray) own = find_suites(settings, here, &own_files);
        if (own->len > 0) {
            g_free(settings->root);
            settings->root = g_strdup(here);
            return adopt(settings, own_files, own, error);
        }
    }
    narrow(settings, suites, subfolder);
    return adopt(settings, files, suites, error);
}
