#include "source/discover.h"

#include "source/discovery/search.h"
#include "tree/path.h"

#include <string.h>

static const Finder c = {find_c_tests, {"ctest", "meson", "gtest", "catch2"}, .built_apart = TRUE};
static const Finder csharp = {find_csharp_tests, {"dotnet", "unity"}};
static const Finder dart = {find_dart_tests, {"dart", "flutter"}};
static const Finder go = {find_go_tests, {"go"}};
static const Finder java = {find_java_tests, {"maven", "gradle"}};
static const Finder javascript = {find_javascript_tests, {"jest", "vitest", "mocha", "node"}};
static const Finder python = {find_python_tests, {"pytest", "unittest", "django"}};
static const Finder rust = {find_rust_tests, {"cargo", "nextest"}};

static const Finder *const finders[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = &c,
    [LANGUAGE_CPP] = &c,
    [LANGUAGE_CSHARP] = &csharp,
    [LANGUAGE_DART] = &dart,
    [LANGUAGE_GO] = &go,
    [LANGUAGE_JAVA] = &java,
    [LANGUAGE_JAVASCRIPT] = &javascript,
    [LANGUAGE_PYTHON] = &python,
    [LANGUAGE_RUST] = &rust,
    [LANGUAGE_TYPESCRIPT] = &javascript,
    [LANGUAGE_TSX] = &javascript,
};

static gboolean is_in_scope(GHashTable *scope, const char *path)
{
    if (g_hash_table_contains(scope, "."))
        return TRUE;
    return g_hash_table_contains(scope, path) || path_passes_through(scope, path);
}

static void add_units(Search *search, GPtrArray *units)
{
    static const char *const everything[] = {".", NULL};
    g_autoptr(GHashTable) scope = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *path = search->scope ? search->scope : everything; *path; path++)
        g_hash_table_add(scope, (char *)*path);
    for (guint i = 0; i < search->paths->len; i++) {
        char *path = search->paths->pdata[i];
        const Language *language = language_for_path(path);
        Unit *unit = NULL;
        if (g_hash_table_contains(search->files, path))
            continue;
        if (language != NULL) {
            unit = g_new0(Unit, 1);
            *unit = (Unit){search, NULL, language, finders[language->id], is_in_scope(scope, path)};
            unit->path = memcpy(unit_alloc(unit, strlen(path) + 1), path, strlen(path));
            g_ptr_array_add(units, unit);
        }
        g_hash_table_insert(search->files, path, unit);
    }
}

static void run_finder(const Search *search, const Finder *finder, const GPtrArray *all)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    gboolean is_wanted = FALSE;
    for (guint i = 0; i < all->len; i++) {
        Unit *unit = all->pdata[i];
        if (unit->finder == finder) {
            g_ptr_array_add(units, unit);
            is_wanted |= unit->in_scope;
        }
    }
    if (is_wanted)
        finder->find(search, units);
}

static void gather(Discovery *discovery, const Unit *unit)
{
    if (!unit->in_scope)
        return;
    discovery->files_parsed += unit->was_read;
    if (unit->problem.message != NULL)
        g_array_append_val(discovery->problems, unit->problem);
    for (guint i = 0; unit->tests != NULL && i < unit->tests->len; i++) {
        SourceTest *test = unit->tests->pdata[i];
        gboolean runs = test->not_collected == NULL && !(test->flags & TEST_SHADOWED);
        g_ptr_array_add(runs ? discovery->tests : discovery->uncollected, test);
    }
}

Discovery *discover_for_suites(const char *root, const GPtrArray *files, const char *const *scope,
                               const GPtrArray *suites)
{
    Discovery *discovery = g_new0(Discovery, 1);
    discovery->tests = g_ptr_array_new();
    discovery->uncollected = g_ptr_array_new();
    discovery->problems = g_array_new(FALSE, FALSE, sizeof(SourceProblem));
    discovery->memory = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);

    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) homes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    Search search = {root, scope, files, by_path, homes};
    add_units(&search, discovery->memory);
    search_add_suites(&search, suites);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(finders); i++) {
        if (g_hash_table_add(done, (gpointer)finders[i]))
            run_finder(&search, finders[i], discovery->memory);
    }
    for (guint i = 0; i < discovery->memory->len; i++)
        gather(discovery, discovery->memory->pdata[i]);
    return discovery;
}

Discovery *discover_tests(const char *root, const GPtrArray *files, const char *const *scope)
{
    return discover_for_suites(root, files, scope, NULL);
}

void discovery_free(Discovery *discovery)
{
    if (discovery == NULL)
        return;
    g_ptr_array_unref(discovery->tests);
    g_ptr_array_unref(discovery->uncollected);
    g_array_unref(discovery->problems);
    g_ptr_array_unref(discovery->memory);
    g_free(discovery);
}

gboolean source_test_matches(const SourceTest *test, const Filter *filter)
{
    if (filter == NULL)
        return TRUE;
    g_autoptr(GString) traits = g_string_new(NULL);
    for (const char *const *category = test->categories; *category != NULL; category++)
        g_string_append_printf(traits, "Category=%s\n", *category);
    for (const char *const *trait = test->traits; *trait != NULL; trait++)
        g_string_append_printf(traits, "%s\n", *trait);
    return filter_matches(filter, &(TestCase){.name = test->name,
                                              .fixture = test->fixture,
                                              .short_name = test->short_name,
                                              .traits = traits->str});
}
