#include "plan/choice.h"

#include "base/diag.h"
#include "runners/runner.h"
#include "tree/path.h"
#include "witness/lines.h"

#include <string.h>

static gboolean names_suite(const char *word, const Suite *suite)
{
    return strcmp(word, suite->id) == 0 || strcmp(word, suite->name) == 0 ||
           strcmp(word, suite->group) == 0 || strcmp(word, suite->lane->name) == 0;
}

static gboolean choose_by_name(const Settings *settings, const char *word, SuiteChoice *choices)
{
    gboolean found = FALSE;
    for (guint i = 0; i < settings->suites->len; i++) {
        if (names_suite(word, settings->suites->pdata[i]))
            found = choices[i].whole = TRUE;
    }
    for (guint i = 0; i < settings->lanes->len; i++)
        found |= strcmp(word, ((const Lane *)settings->lanes->pdata[i])->name) == 0;
    return found;
}

static gboolean is_within(const char *path, const char *folder)
{
    return path_below(folder, path) != NULL;
}

static char *home_of(const Suite *suite, const char *root)
{
    const char *path = suite->path != NULL ? suite->path : suite->cwd;
    return g_canonicalize_filename(path != NULL ? path : ".", root);
}

/* How closely the suite surrounds `path`; 0 if it does not. A project file stands for its folder.
 */
static gsize closeness(const Suite *suite, const char *home, const char *path)
{
    if (suite->runner == NULL && suite->path == NULL && suite->cwd == NULL &&
        suite->filter_by != FILTER_BY_SOURCE)
        return 0;
    if (is_within(path, home))
        return strlen(home);
    if (suite->runner == NULL && suite->filter_by != FILTER_BY_SOURCE)
        return 0;
    g_autofree char *folder = g_path_get_dirname(home);
    if (g_file_test(home, G_FILE_TEST_IS_REGULAR) && is_within(path, folder))
        return strlen(folder);
    const Runner *runner = runner_find(suite->runner, NULL);
    return (runner != NULL && runner->built_apart) ||
           (suite->filter_by == FILTER_BY_SOURCE && suite_is_built_apart(suite));
}

/* Suites below the path run whole. Of those around it, the closest run their tests in it. */
static gboolean choose_by_path(const Settings *settings, const char *path, const char *case_name,
                               SuiteChoice *choices)
{
    g_autofree gsize *nearness = g_new0(gsize, settings->suites->len);
    gsize nearest = 0;
    gboolean found = FALSE;
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        g_autofree char *home = home_of(suite, settings->root);
        gboolean is_home = strcmp(home, path) == 0;
        if (case_name[0] != '\0' || !is_within(home, path))
            nearness[i] = closeness(suite, home, path);
        else if (!suite->lane->opt_in || (is_home && suite->path != NULL))
            found = choices[i].whole = TRUE;
        nearest = MAX(nearest, is_home ? strlen(home) : nearness[i]);
    }
    for (guint i = 0; i < settings->suites->len; i++) {
        if (nearness[i] == 0 || nearness[i] < nearest)
            continue;
        if (choices[i].paths == NULL)
            choices[i].paths = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(choices[i].paths, g_strconcat(path, case_name, NULL));
        found = TRUE;
    }
    return found;
}

static gboolean suggest_name(const Settings *settings, const char *word, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        char *names[] = {suite->lane->name, suite->group, suite->name};
        for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
            if (g_hash_table_add(seen, names[n]))
                g_ptr_array_add(known, names[n]);
        }
    }
    g_ptr_array_add(known, NULL);
    return diag_suggest(error, word, (const char *const *)known->pdata);
}

gboolean choice_from_words(const Settings *settings, char *const *words, SuiteChoice *choices,
                           gboolean *by_path, GError **error)
{
    if (words == NULL || words[0] == NULL) {
        for (guint i = 0; i < settings->suites->len; i++)
            choices[i].whole = !((const Suite *)settings->suites->pdata[i])->lane->opt_in;
        return TRUE;
    }
    for (; *words != NULL; words++) {
        const char *word = *words;
        if (choose_by_name(settings, word, choices))
            continue;
        const char *case_name = strstr(word, "::");
        guint line = 0;
        g_autofree char *file = line_split(word, &line);
        if (case_name == NULL)
            case_name = word + strlen(file != NULL ? file : word);
        g_autofree char *given = g_strndup(word, case_name - word);
        g_autofree char *path = g_canonicalize_filename(given, NULL);
        if (given[0] == '\0' || !g_file_test(path, G_FILE_TEST_EXISTS)) {
            diag_set(error, "'%s' is no lane, suite or path", word);
            return suggest_name(settings, word, error);
        }
        if (file != NULL && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            diag_set(error, "'%s' is a folder, which has no line %u", file, line);
            return diag_next(error, "name a file in it, or leave the line out");
        }
        if (!choose_by_path(settings, path, case_name, choices)) {
            diag_set(error, "no suite has its tests in '%s'", given);
            return suggest_name(settings, word, error);
        }
        *by_path = TRUE;
    }
    return TRUE;
}
