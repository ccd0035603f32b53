#include "witness/naming.h"

#include "runners/picking.h"
#include "tree/path.h"
#include "witness/lines.h"

#include <string.h>

enum {
    /* Above this, a fixture that is chosen whole is named once: Windows takes 32,767 characters. */
    MOST_BYTES_BY_TEST = 16000,
    BYTES_AROUND_A_NAME = 20,
};

typedef struct {
    GString *left_out; /* The names that are not chosen, in lower case, one to a line. */
    GHashTable *said;
    Filter *filter;
} Speller;

gboolean naming_has_part(const SourceTest *test, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = test->name; length > 0 && (at = strstr(at, name)) != NULL; at++) {
        if ((at == test->name || strchr(":.+$", at[-1]) != NULL) && strchr(":.+$ ", at[length]))
            return TRUE;
    }
    return FALSE;
}

static void add_at_path(Sources *sources, const GPtrArray *tests, const char *word,
                        GHashTable *names)
{
    guint line = 0;
    g_autofree char *file = line_split(word, &line);
    g_autoptr(GPtrArray) on_line = file != NULL ? line_tests(sources, file, line, NULL) : NULL;
    for (guint i = 0; on_line != NULL && i < on_line->len; i++)
        g_hash_table_add(names, (char *)((const SourceTest *)on_line->pdata[i])->name);
    g_auto(PickedPath) path = picked_path_parse(word);
    const char *place = path_below(sources_settings(sources)->root, path.place);
    for (guint i = 0; file == NULL && place != NULL && i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if (path_below(place, test->home) && (!path.name || naming_has_part(test, path.name)))
            g_hash_table_add(names, (char *)test->name);
    }
}

static void say(Speller *speller, const char *operator_text, const char *value)
{
    if (g_hash_table_add(speller->said, g_strconcat(operator_text, value, NULL)))
        speller->filter = filter_join(FILTER_OR, speller->filter,
                                      filter_condition("FullyQualifiedName", operator_text, value));
}

/* Only if that brings in no test that is left out. */
static gboolean say_part(Speller *speller, const char *first, const char *second)
{
    g_autofree char *part = g_strconcat(first, second, NULL);
    g_autofree char *key = g_strconcat("~", part, NULL);
    g_autofree char *lower = g_utf8_strdown(part, -1);
    if (!g_hash_table_contains(speller->said, key) && strstr(speller->left_out->str, lower) != NULL)
        return FALSE;
    say(speller, "~", part);
    return TRUE;
}

/* Rows and types add to a name, at its end or at its fixture's. */
static void spell_open(Speller *speller, const SourceTest *test)
{
    gboolean is_titled = test->language->id != LANGUAGE_CSHARP && strstr(test->name, "::") != NULL;
    if (is_titled && (test->flags & TEST_NAME_GENERATED)) {
        gsize file = strstr(test->name, "::") - test->name;
        g_autofree char *start =
            g_strndup(test->name, file + strcspn(test->name + file, "%${'\"`"));
        say(speller, "~", start);
        return;
    }
    if (!say_part(speller, test->name, "")) {
        g_autofree char *rows = g_strconcat(test->name, is_titled ? "[" : "(", NULL);
        say(speller, "=", test->name);
        say(speller, "~", rows);
    }
    if ((test->flags & TEST_NAME_GENERATED) && !say_part(speller, test->fixture, ""))
        say_part(speller, ".", test->short_name);
}

static Filter *spell(const GPtrArray *chosen, GString *left_out, GHashTable *broken_fixtures)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Speller speller = {left_out, said};
    gsize bytes = 0;
    for (guint i = 0; i < chosen->len; i++)
        bytes += strlen(((const SourceTest *)chosen->pdata[i])->name) + BYTES_AROUND_A_NAME;
    for (guint i = 0; i < chosen->len; i++) {
        const SourceTest *test = chosen->pdata[i];
        gboolean is_whole = bytes > MOST_BYTES_BY_TEST && test->fixture != NULL &&
                            !g_hash_table_contains(broken_fixtures, test->fixture) &&
                            !(test->flags & TEST_NAME_GENERATED);
        if (is_whole && say_part(&speller, test->fixture, strstr(test->name, "::") ? "::" : "."))
            continue;
        if (test->flags & (TEST_PARAMETERISED | TEST_NAME_GENERATED) && test->fixture != NULL)
            spell_open(&speller, test);
        else
            say(&speller, "=", test->name);
    }
    return speller.filter;
}

static const SourceProblem *first_problem(Sources *sources, const Suite *suite,
                                          const SourceTest *test)
{
    g_autofree char *ground = suite_ground(suite, sources_settings(sources)->root);
    const GArray *problems = sources_read(sources, ground)->problems;
    for (guint i = 0; i < problems->len; i++) {
        const SourceProblem *problem = &g_array_index(problems, SourceProblem, i);
        if (path_below(ground, problem->file) && language_for_path(problem->file) == test->language)
            return problem;
    }
    return NULL;
}

Naming naming_choose(Sources *sources, const Suite *suite, const Filter *filter, char *const *paths)
{
    gboolean is_guess = FALSE;
    g_autoptr(GPtrArray) tests = sources_of_suite(sources, suite, &is_guess);
    g_autoptr(GHashTable) at_paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *const *path = paths; path != NULL && *path != NULL; path++)
        add_at_path(sources, tests, *path, at_paths);

    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GString) left_out = g_string_new(NULL);
    g_autoptr(GHashTable) broken_fixtures = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        /* To name an explicit test is to run it, which only its own line asks for. */
        gboolean is_held_back = (test->flags & TEST_EXPLICIT) && !lines_are_among(paths);
        if (!is_held_back && (paths == NULL || g_hash_table_contains(at_paths, test->name)) &&
            source_test_matches(test, filter)) {
            g_ptr_array_add(chosen, (gpointer)test);
            continue;
        }
        g_autofree char *lower = g_utf8_strdown(test->name, -1);
        g_string_append_c(g_string_append(left_out, lower), '\n');
        if (test->fixture != NULL)
            g_hash_table_add(broken_fixtures, (char *)test->fixture);
    }
    return (Naming){spell(chosen, left_out, broken_fixtures), chosen->len, tests->len,
                    tests->len > 0 ? first_problem(sources, suite, tests->pdata[0]) : NULL};
}
