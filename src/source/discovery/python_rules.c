/* The settings by which pytest, unittest and Django find tests and name them. */
#include "source/discovery/python.h"

#include "base/glob.h"
#include "source/discovery/manifest.h"
#include "tree/path.h"

#include <string.h>

/* The section that holds pytest's settings in `folder`, or NULL. */
static char *pytest_section(const Search *search, const char *folder)
{
    static const char *const places[][2] = {
        {"pytest.toml", "[pytest]"},
        {".pytest.toml", "[pytest]"},
        {"pytest.ini", "[pytest]"},
        {".pytest.ini", "[pytest]"},
        {"pyproject.toml", "[tool.pytest.ini_options]"},
        {"pyproject.toml", "[tool.pytest]"},
        {"tox.ini", "[pytest]"},
        {"setup.cfg", "[tool:pytest]"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = search_join(folder, places[i][0]);
        if (!g_hash_table_contains(search->files, path))
            continue;
        g_autofree char *text = search_read(search, ".", path);
        g_autoptr(GPtrArray) sections = manifest_sections(text, places[i][1]);
        if (sections->len > 0)
            return g_ptr_array_steal_index(sections, 0);
        if (strstr(places[i][0], "pytest") != NULL)
            return g_strdup("");
    }
    return NULL;
}

/* To pytest, a name with no wildcard is a prefix. */
static char **name_patterns(const char *section, const char *key, const char *otherwise)
{
    char **words = manifest_words(section, key);
    if (words == NULL)
        words = g_strsplit(otherwise, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        char *pattern = g_strconcat(*word, glob_has_wildcard(*word) ? "" : "*", NULL);
        g_free(*word);
        *word = pattern;
    }
    return words;
}

static void read_pytest_rules(PythonRules *rules, const Unit *unit, const Suite *suite)
{
    const Search *search = unit->search;
    g_autofree char *section = NULL;
    g_autofree char *path = g_strdup(unit->path);
    while (section == NULL && path[0] != '\0') {
        gsize folder_length = (gsize)(path_name(path) - path);
        path[MAX(folder_length, 1) - 1] = '\0';
        section = pytest_section(search, path);
    }
    rules->folder = suite != NULL ? search_suite_folder(search, suite) : NULL;
    /* Settings in a subfolder count only when pytest is started there, or pointed there. */
    gboolean is_below =
        rules->folder != NULL && path[0] != '\0' && !path_below(path, rules->folder);
    if (section != NULL && (!is_below || suite->args != NULL)) {
        g_free(rules->folder);
        rules->folder = search_join(path, ".");
    } else {
        g_clear_pointer(&section, g_free);
        /* pytest then looks upward for these. */
        g_autofree char *inside = rules->folder ? search_join(rules->folder, "x") : NULL;
        const char *from = inside != NULL ? inside : unit->path;
        char *project = search_folder_with(search, from, "pyproject.toml");
        project = project != NULL ? project : search_folder_with(search, from, "setup.py");
        if (project != NULL || rules->folder == NULL) {
            g_free(rules->folder);
            rules->folder = project != NULL ? project : g_strdup(".");
        }
    }
    rules->files = manifest_words(section, "python_files");
    if (rules->files == NULL)
        rules->files = g_strsplit("test_*.py *_test.py", " ", -1);
    rules->classes = name_patterns(section, "python_classes", "Test");
    rules->functions = name_patterns(section, "python_functions", "test");
    rules->only_in = manifest_words(section, "testpaths");
    rules->not_in = manifest_words(section, "norecursedirs");
}

static const char *option_value(const Suite *suite, const char *letter, const char *name)
{
    for (char **word = suite->args; word != NULL && word[0] != NULL; word++) {
        if (g_str_equal(*word, letter) || g_str_equal(*word, name))
            return word[1];
        if (g_str_has_prefix(*word, name) && (*word)[strlen(name)] == '=')
            return *word + strlen(name) + 1;
    }
    return NULL;
}

static void read_unittest_rules(PythonRules *rules, Unit *unit)
{
    const Suite *const *suites = unit_suites(unit);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    const Suite *const *each = suites;
    do {
        const char *pattern = option_value(*each, "-p", "--pattern");
        g_strv_builder_add(files, pattern != NULL ? pattern : "test*.py");
    } while (*++each != NULL);
    rules->files = g_strv_builder_end(files);
    rules->classes = g_new0(char *, 1);
    rules->functions = g_strsplit("test*", " ", -1);

    const char *top = option_value(suites[0], "-t", "--top-level-directory");
    char *const *words = suites[0]->args;
    if (top == NULL)
        top = option_value(suites[0], "-s", "--start-directory");
    if (top == NULL && words && !g_strcmp0(words[0], "discover") && words[1] && words[1][0] != '-')
        top = words[1];
    g_autofree char *folder = search_suite_folder(unit->search, suites[0]);
    rules->folder = search_join(folder, top != NULL ? top : ".");
}

PythonRules *python_rules_for(Unit *unit)
{
    const Suite *suite = unit_suites(unit)[0];
    PythonRules *rules = g_new0(PythonRules, 1);
    rules->is_pytest = suite == NULL || g_str_equal(suite->runner, "pytest");
    if (rules->is_pytest)
        read_pytest_rules(rules, unit, suite);
    else
        read_unittest_rules(rules, unit);
    return rules;
}

void python_rules_free(PythonRules *rules)
{
    char **lists[] = {rules->files, rules->classes, rules->functions, rules->only_in,
                      rules->not_in};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(rules->folder);
    g_free(rules);
}

/* Whether a pattern names the file or a folder above it. */
static gboolean is_within_any(char *const *patterns, const char *before, const char *path)
{
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        g_autofree char *plain = search_join(".", *patterns);
        g_autofree char *pattern = g_strconcat(before, plain, "{,/**}", NULL);
        if (g_str_equal(plain, ".") || glob_match(pattern, path))
            return TRUE;
    }
    return FALSE;
}

/* A path that is asked for overrides those in the settings. */
static gboolean is_asked_for(const PythonRules *rules, const Unit *unit)
{
    const Search *search = unit->search;
    g_autofree char *path = g_strdup(unit->path);
    gsize top = g_str_equal(rules->folder, ".") ? 0 : strlen(rules->folder);
    for (char *end = path + strlen(path); end != NULL && (gsize)(end - path) > top;
         end = strrchr(path, '/')) {
        *end = '\0';
        if (g_hash_table_contains(search->homes, path) ||
            (search->scope != NULL && g_strv_contains(search->scope, path)))
            return TRUE;
    }
    return FALSE;
}

gboolean python_rules_take_file(const PythonRules *rules, const Unit *unit)
{
    const char *path = path_below(rules->folder, unit->path);
    gboolean is_named_so = FALSE;
    for (char **pattern = rules->files; *pattern != NULL && !is_named_so; pattern++) {
        is_named_so = strchr(*pattern, '/') == NULL
                          ? glob_match(*pattern, path_name(unit->path))
                          : is_within_any((char *[]){*pattern, NULL}, "**/", unit->path);
    }
    if (!is_named_so || path == NULL)
        return is_named_so;
    return ((rules->only_in == NULL || is_within_any(rules->only_in, "", path)) &&
            !is_within_any(rules->not_in, "**/", path)) ||
           is_asked_for(rules, unit);
}

char *python_rules_name_file(const PythonRules *rules, const Unit *unit)
{
    const char *inside = path_below(rules->folder, unit->path);
    char *name = g_strdup(inside != NULL ? inside : unit->path);
    if (rules->is_pytest)
        return name;
    *strrchr(name, '.') = '\0';
    if (g_str_has_suffix(name, "/__init__"))
        *strrchr(name, '/') = '\0';
    return g_strdelimit(name, "/", '.');
}
