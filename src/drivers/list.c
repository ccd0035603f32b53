#include "drivers/list.h"

#include "base/diag.h"
#include "config/detect.h"
#include "plan/choice.h"
#include "tree/path.h"
#include "tree/scope.h"
#include "witness/lines.h"
#include "witness/naming.h"

#include <string.h>

typedef struct {
    char *path;       /* From the root. */
    const char *name; /* What followed "::", or NULL. */
    guint line;       /* What followed ":", or 0. */
} Place;

typedef struct {
    GArray *places;
    GHashTable *suites; /* Those that were named, to their own Filter * or NULL. */
} Choice;

static void place_clear(Place *place)
{
    g_free(place->path);
}

static gboolean passes_suite_filter(const Suite *suite, const SourceTest *test)
{
    g_autoptr(Filter) filter = suite->filter != NULL ? filter_parse(suite->filter, NULL) : NULL;
    return source_test_matches(test, filter);
}

gboolean list_suite_has(const Suite *suite, const SourceTest *test)
{
    for (const Suite *const *each = test->suites; *each != NULL; each++) {
        if (*each == suite)
            return passes_suite_filter(suite, test);
    }
    return FALSE;
}

Discovery *list_discover(const Settings *settings, const char *const *scope)
{
    g_autoptr(GPtrArray) files = sources_list_files(settings);
    tree_scope_widen(files, settings->root, scope);
    return discover_for_suites(settings->root, files, scope, settings->suites);
}

/* Its path is as it was given. */
static Place split_word(const char *word)
{
    const char *name = strstr(word, "::");
    Place place = {.name = name != NULL ? name + 2 : NULL};
    place.path = line_split(word, &place.line);
    if (place.path == NULL)
        place.path = g_strndup(word, name != NULL ? (gsize)(name - word) : strlen(word));
    return place;
}

static gboolean choose_path(const Settings *settings, const char *word, Choice *choice,
                            GError **error)
{
    Place place = split_word(word);
    g_autofree char *given = place.path;
    g_autofree char *absolute = g_canonicalize_filename(given, NULL);
    const char *path = path_below(settings->root, absolute);
    if (path == NULL && path_below(absolute, settings->root) != NULL)
        path = ".";
    if (path == NULL) {
        diag_set(error, "'%s' is outside the project in %s", given, settings->root);
        return diag_next(error, "go there first, or use -C");
    }
    place.path = g_strdup(path);
    g_array_append_val(choice->places, place);
    return TRUE;
}

static gboolean choose(const Settings *settings, char *word, Choice *choice, GError **error)
{
    g_autofree SuiteChoice *suites = g_new0(SuiteChoice, settings->suites->len);
    g_autoptr(GError) refusal = NULL;
    gboolean by_path = FALSE;
    gboolean is_known =
        choice_from_words(settings, (char *[]){word, NULL}, suites, &by_path, &refusal);
    gboolean found = FALSE;
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        g_clear_pointer(&suites[i].paths, g_ptr_array_unref);
        /* A plain command has no tests in source, and may have the name of a folder that has. */
        if (by_path || !suites[i].whole || suite->runner == NULL)
            continue;
        found = TRUE;
        g_hash_table_insert(choice->suites, (gpointer)suite,
                            suite->filter != NULL ? filter_parse(suite->filter, NULL) : NULL);
    }
    g_autofree char *given = split_word(word).path;
    if (!found && g_file_test(given, G_FILE_TEST_EXISTS))
        return choose_path(settings, word, choice, error);
    if (!is_known && settings->suites->len == 0)
        diag_next(&refusal, "give a path from the current folder, or none for the project");
    if (!is_known)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return is_known;
}

static gboolean is_chosen(const Choice *choice, const SourceTest *test)
{
    for (guint i = 0; i < choice->places->len; i++) {
        const Place *place = &g_array_index(choice->places, Place, i);
        gboolean is_on_line = g_str_equal(place->path, test->file) &&
                              place->line >= test->first_line && place->line <= test->end_line;
        if (place->line > 0 ? is_on_line
                            : path_below(place->path, test->home) &&
                                  (!place->name || naming_has_part(test, place->name)))
            return TRUE;
    }
    for (const Suite *const *suite = test->suites; *suite != NULL; suite++) {
        gpointer filter = NULL;
        if (g_hash_table_lookup_extended(choice->suites, *suite, NULL, &filter) &&
            source_test_matches(test, filter))
            return TRUE;
    }
    return FALSE;
}

static GPtrArray *keep(const GPtrArray *tests, const Choice *choice, const Filter *filter)
{
    GPtrArray *kept = g_ptr_array_sized_new(tests->len);
    for (guint i = 0; i < tests->len; i++) {
        if ((choice == NULL || is_chosen(choice, tests->pdata[i])) &&
            source_test_matches(tests->pdata[i], filter))
            g_ptr_array_add(kept, tests->pdata[i]);
    }
    return kept;
}

TestList *list_tests(const ListRequest *request, GError **error)
{
    g_autoptr(TestList) list = g_new0(TestList, 1);
    g_autoptr(Filter) filter = NULL;
    Settings *settings = list->settings = settings_load(&request->settings, error);
    if (settings == NULL || !run_filter_compose(&request->filter, settings, &filter, error))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    /* Source can be listed even where no suite is found. */
    g_autoptr(GError) none_found = NULL;
    settings_detect(settings, &none_found);

    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_array_set_clear_func(places, (GDestroyNotify)place_clear);
    g_autoptr(GHashTable) suites =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)filter_free);
    Choice choice = {places, suites};
    gboolean has_words = request->words != NULL && request->words[0] != NULL;
    for (char **word = request->words; has_words && *word != NULL; word++) {
        if (!choose(settings, *word, &choice, error))
            return NULL;
    }
    list->is_narrowed = has_words || filter != NULL;
    /* As in a run: with no configuration, a subfolder stands for its own tests. */
    if (!has_words && settings->file == NULL && !g_str_equal(here, settings->root))
        has_words = choose_path(settings, here, &choice, NULL);

    g_autofree const char **scope = g_new0(const char *, places->len + 1);
    gboolean is_scoped = has_words && g_hash_table_size(suites) == 0;
    for (guint i = 0; i < places->len; i++) {
        scope[i] = g_array_index(places, Place, i).path;
        is_scoped &= !g_str_equal(scope[i], ".");
    }
    list->discovery = list_discover(settings, is_scoped ? scope : NULL);
    list->tests = keep(list->discovery->tests, has_words ? &choice : NULL, filter);
    list->uncollected = keep(list->discovery->uncollected, has_words ? &choice : NULL, filter);
    return g_steal_pointer(&list);
}

void test_list_free(TestList *list)
{
    if (list == NULL)
        return;
    g_clear_pointer(&list->tests, g_ptr_array_unref);
    g_clear_pointer(&list->uncollected, g_ptr_array_unref);
    discovery_free(list->discovery);
    settings_free(list->settings);
    g_free(list);
}
