#include "witness/sources.h"

#include "base/glob.h"
#include "runners/runner.h"
#include "tree/files.h"
#include "tree/path.h"
#include "tree/scope.h"

#include <string.h>

enum {
    /* A reading of a part goes through the names of all files, and may follow base classes
     * anywhere. Past this cost, one of everything is cheaper. */
    MOST_COST = 32,
    COST_WITH_PARSING = 8,
};

typedef struct {
    Discovery *discovery;
    CaseIndex *index; /* Made when first needed, as the next two are. */
    /* To a GPtrArray of tests: from a suite's id; from their home, and each folder above it. */
    GHashTable *by_suite, *by_place;
} Reading;

struct Sources {
    const Settings *settings;
    GMutex lock;
    GPtrArray *files;
    GHashTable *readings; /* From a scope. */
    GHashTable *glances;  /* From a file. */
    guint cost;
};

static void reading_free(gpointer data)
{
    Reading *reading = data;
    g_clear_pointer(&reading->by_suite, g_hash_table_unref);
    g_clear_pointer(&reading->by_place, g_hash_table_unref);
    case_index_free(reading->index);
    discovery_free(reading->discovery);
    g_free(reading);
}

Sources *sources_new(const Settings *settings)
{
    Sources *sources = g_new0(Sources, 1);
    sources->settings = settings;
    sources->readings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, reading_free);
    sources->glances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, reading_free);
    g_mutex_init(&sources->lock);
    return sources;
}

void sources_free(Sources *sources)
{
    if (sources == NULL)
        return;
    g_hash_table_unref(sources->readings);
    g_hash_table_unref(sources->glances);
    g_clear_pointer(&sources->files, g_ptr_array_unref);
    g_mutex_clear(&sources->lock);
    g_free(sources);
}

const Settings *sources_settings(const Sources *sources)
{
    return sources->settings;
}

static gboolean runs_assembly(const Suite *suite)
{
    return g_strcmp0(suite->runner, "dotnet") == 0 && suite->path != NULL &&
           (g_str_has_suffix(suite->path, ".dll") || g_str_has_suffix(suite->path, ".exe"));
}

gboolean suite_is_built_apart(const Suite *suite)
{
    const Runner *runner = runner_find(suite->runner, NULL);
    return runs_assembly(suite) || (runner != NULL && runner->built_apart);
}

char *suite_ground(const Suite *suite, const char *root)
{
    if (suite_is_built_apart(suite))
        return g_strdup(".");
    const char *path = suite->path != NULL ? suite->path : suite->cwd != NULL ? suite->cwd : ".";
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    const char *inside = path_below(root, absolute);
    /* A project file stands for its folder. */
    if (inside != NULL && (suite->runner != NULL || g_str_has_suffix(inside, "proj")) &&
        g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
        return g_path_get_dirname(inside);
    return g_strdup(inside);
}

GPtrArray *sources_list_files(const Settings *settings)
{
    /* A suite may be declared in a folder that is not otherwise searched, such as an example. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; settings->declares_suites && i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        gboolean has_folder = suite->path != NULL && !suite_is_built_apart(suite) &&
                              (suite->runner != NULL || suite->filter_by == FILTER_BY_SOURCE);
        g_autofree char *folder = has_folder ? suite_ground(suite, settings->root) : NULL;
        if (folder != NULL)
            g_strv_builder_add(builder, folder);
    }
    g_auto(GStrv) folders = g_strv_builder_end(builder);
    GPtrArray *files = tree_list_files(settings->root, &settings->exclusions, NULL);
    tree_scope_widen(files, settings->root, (const char *const *)folders);
    return files;
}

static GPtrArray *files_of(Sources *sources)
{
    if (sources->files == NULL)
        sources->files = sources_list_files(sources->settings);
    return sources->files;
}

GPtrArray *sources_files_named(Sources *sources, const char *pattern)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sources->lock);
    g_autoptr(Glob) glob = glob_new(pattern);
    const GPtrArray *files = files_of(sources);
    GPtrArray *named = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        if (glob_accepts(glob, path_name(files->pdata[i])))
            g_ptr_array_add(named, files->pdata[i]);
    }
    return named;
}

/* A file that is named is read, even in a folder that is not searched. Says whether it was new. */
static gboolean admit_file(Sources *sources, const char *scope)
{
    GPtrArray *files = files_of(sources);
    guint known = files->len;
    if (language_for_path(scope) != NULL)
        tree_scope_widen(files, sources->settings->root, (const char *const[]){scope, NULL});
    return files->len > known;
}

static Reading *reading_of(Sources *sources, const char *scope)
{
    GHashTable *readings = sources->readings;
    if (!g_hash_table_contains(readings, scope) && !admit_file(sources, scope) &&
        (sources->cost >= MOST_COST || g_hash_table_contains(readings, ".")))
        scope = ".";
    Reading *reading = g_hash_table_lookup(readings, scope);
    if (reading == NULL) {
        const Settings *settings = sources->settings;
        const char *const only[] = {scope, NULL};
        reading = g_new0(Reading, 1);
        reading->discovery =
            discover_for_suites(settings->root, sources->files,
                                g_str_equal(scope, ".") ? NULL : only, settings->suites);
        g_hash_table_insert(readings, g_strdup(scope), reading);
        sources->cost += reading->discovery->files_parsed > 0 ? COST_WITH_PARSING : 1;
    }
    return reading;
}

const Discovery *sources_read(Sources *sources, const char *scope)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sources->lock);
    return reading_of(sources, scope)->discovery;
}

const CaseIndex *sources_index(Sources *sources, const char *scope)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sources->lock);
    Reading *reading = reading_of(sources, scope);
    if (reading->index == NULL)
        reading->index = case_index_new(reading->discovery->tests);
    return reading->index;
}

const CaseIndex *sources_glance(Sources *sources, const char *file)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sources->lock);
    Reading *reading = g_hash_table_lookup(sources->glances, file);
    if (reading != NULL)
        return reading->index;
    const GPtrArray *all = files_of(sources);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (language_for_path(all->pdata[i]) == NULL || g_str_equal(all->pdata[i], file))
            g_ptr_array_add(files, all->pdata[i]);
    }
    reading = g_new0(Reading, 1);
    reading->discovery =
        discover_for_suites(sources->settings->root, files, NULL, sources->settings->suites);
    reading->index = case_index_new(reading->discovery->tests);
    g_hash_table_insert(sources->glances, g_strdup(file), reading);
    return reading->index;
}

/* An assembly stands for the folder of its name. */
static gboolean is_in_assembly(const Suite *suite, const SourceTest *test)
{
    const char *name = path_name(suite->path);
    gsize length = strlen(name) - strlen(".dll");
    for (const char *at = test->home, *end; (end = strchr(at, '/')) != NULL; at = end + 1) {
        if ((gsize)(end - at) == length && strncmp(at, name, length) == 0)
            return test->language->id == LANGUAGE_CSHARP;
    }
    return FALSE;
}

gboolean suite_claims(const Suite *suite, const SourceTest *test)
{
    /* By id, since a run may go on with the suites of an earlier load. */
    for (const Suite *const *each = test->suites; *each != NULL; each++) {
        if (g_str_equal((*each)->id, suite->id))
            return TRUE;
    }
    return runs_assembly(suite) && is_in_assembly(suite, test);
}

static void file_under(GHashTable *table, const char *key, SourceTest *test)
{
    GPtrArray *tests = g_hash_table_lookup(table, key);
    if (tests == NULL) {
        tests = g_ptr_array_new();
        g_hash_table_insert(table, g_strdup(key), tests);
    }
    if (tests->len == 0 || tests->pdata[tests->len - 1] != test)
        g_ptr_array_add(tests, test);
}

/* Thousands of suites may each ask for their few among all the tests. */
static const Reading *sorted_reading(Sources *sources, const char *scope)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sources->lock);
    Reading *reading = reading_of(sources, scope);
    if (reading->by_suite != NULL)
        return reading;
    GDestroyNotify free_tests = (GDestroyNotify)g_ptr_array_unref;
    reading->by_suite = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tests);
    reading->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tests);
    for (guint i = 0; i < reading->discovery->tests->len; i++) {
        SourceTest *test = reading->discovery->tests->pdata[i];
        for (const Suite *const *each = test->suites; *each != NULL; each++)
            file_under(reading->by_suite, (*each)->id, test);
        g_autofree char *place = g_strdup(test->home);
        for (char *end = place + strlen(place); end != NULL; end = strrchr(place, '/')) {
            *end = '\0';
            file_under(reading->by_place, place, test);
        }
        file_under(reading->by_place, ".", test);
    }
    return reading;
}

static GPtrArray *tests_of_assembly(const GPtrArray *all, const Suite *suite, gboolean *is_guess)
{
    GPtrArray *own = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (suite_claims(suite, all->pdata[i]))
            g_ptr_array_add(own, all->pdata[i]);
    }
    *is_guess = own->len == 0;
    for (guint i = 0; *is_guess && i < all->len; i++) {
        const SourceTest *test = all->pdata[i];
        if (test->language->id == LANGUAGE_CSHARP && test->suites[0] == NULL)
            g_ptr_array_add(own, all->pdata[i]);
    }
    return own;
}

GPtrArray *sources_of_suite(Sources *sources, const Suite *suite, gboolean *is_guess)
{
    g_autofree char *ground = suite_ground(suite, sources->settings->root);
    if (runs_assembly(suite))
        return tests_of_assembly(sources_read(sources, ground)->tests, suite, is_guess);
    const Reading *reading = ground != NULL ? sorted_reading(sources, ground) : NULL;
    GPtrArray *tests = reading != NULL ? g_hash_table_lookup(reading->by_suite, suite->id) : NULL;
    *is_guess = tests == NULL && suite->runner == NULL;
    if (*is_guess && reading != NULL)
        tests = g_hash_table_lookup(reading->by_place, ground);
    return tests != NULL ? g_ptr_array_copy(tests, NULL, NULL) : g_ptr_array_new();
}
