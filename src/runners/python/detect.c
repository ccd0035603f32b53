/* Finds Python projects, and tells those for pytest from those for unittest or Django. */
#include "runners/python/python.h"

#include "base/glob.h"
#include "base/regex.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

enum {
    MOST_FILES_READ = 200
};

typedef struct {
    GPtrArray *tests;  /* Its own files that are named like tests; borrowed from the folder. */
    GPtrArray *nested; /* The folders, each ending in "/", of projects within it that have tests. */
    gboolean configured; /* pytest has settings here, which decide what it collects below. */
    gboolean for_pytest;
} Survey;

static void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->tests, g_ptr_array_unref);
    g_clear_pointer(&survey->nested, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static gboolean has_name(gconstpointer path, gconstpointer name)
{
    return strcmp(path_name(path), name) == 0;
}

static gboolean file_matches(const ProjectFolder *folder, const char *file, const char *pattern)
{
    g_autofree char *text = tree_read_file(folder->absolute, file);
    g_autofree char *by_lines = g_strconcat("(?m)", pattern, NULL);
    return regex_finds(by_lines, text);
}

static gboolean is_named_like_test(const char *path)
{
    return g_str_has_suffix(path, "_test.py") ||
           (g_str_has_suffix(path, ".py") && g_str_has_prefix(path_name(path), "test"));
}

/* Whether a file of this name makes a project of the folder at `path`. Inside a test folder, most
 * such files are only data. */
static gboolean starts_project(const char *path, const char *name)
{
    if (strcmp(name, "pytest.ini") == 0)
        return TRUE;
    static const char *const names[] = {"pyproject.toml",   "setup.py", "setup.cfg",   "tox.ini",
                                        "requirements.txt", "Pipfile",  "pytest.toml", NULL};
    return g_strv_contains(names, name) && !regex_finds("(^|/)(tests?|testing)(/|$)", path);
}

static gboolean is_project(const ProjectFolder *folder)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, folder->entries);
    for (gpointer name; g_hash_table_iter_next(&entries, &name, NULL);) {
        if (starts_project(folder->path, name))
            return TRUE;
    }
    return strcmp(folder->path, ".") == 0;
}

static gboolean has_pytest_settings(const ProjectFolder *folder)
{
    static const char *const files[][2] = {
        {"pytest.ini", ""},
        {".pytest.ini", ""},
        {"pytest.toml", ""},
        {".pytest.toml", ""},
        {"pyproject.toml", "^\\s*\\[tool\\.pytest[.\\]]"},
        {"tox.ini", "^\\[pytest\\]"},
        {"setup.cfg", "^\\[tool:pytest\\]"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        if (g_hash_table_contains(folder->entries, files[i][0]) &&
            file_matches(folder, files[i][0], files[i][1]))
            return TRUE;
    }
    return FALSE;
}

static gboolean depends_on_pytest(const ProjectFolder *folder)
{
    static const char lists[] = "{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,"
                                "*requirements*.txt,requirements/*.txt,test*/requirements*.txt}";
    for (guint i = 0; i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i];
        if (glob_match(lists, file) && file_matches(folder, file, "^[^#\\n]*\\bpytest\\b"))
            return TRUE;
    }
    return FALSE;
}

/* The outermost of the folders in `projects` that holds `file`, or NULL. */
static char *project_of(GHashTable *projects, const char *file)
{
    for (const char *slash = strchr(file, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(file, slash - file + 1);
        if (g_hash_table_contains(projects, folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static void sort_files(const ProjectFolder *folder, Survey *survey)
{
    g_autoptr(GHashTable) projects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; !survey->configured && i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i], *name = path_name(file);
        if (name != file && starts_project(file, name))
            g_hash_table_add(projects, g_strndup(file, name - file));
    }
    for (guint i = 0; i < folder->files->len; i++) {
        char *file = folder->files->pdata[i];
        gboolean is_conftest = strcmp(path_name(file), "conftest.py") == 0;
        if (!is_conftest && !is_named_like_test(file))
            continue;
        g_autofree char *project = project_of(projects, file);
        if (project == NULL && is_conftest)
            survey->for_pytest = TRUE;
        else if (project == NULL)
            g_ptr_array_add(survey->tests, file);
        else if (!g_ptr_array_find_with_equal_func(survey->nested, project, g_str_equal, NULL))
            g_ptr_array_add(survey->nested, g_steal_pointer(&project));
    }
}

/* FALSE if no project with tests of its own starts at `folder`. */
static gboolean survey_folder(const ProjectFolder *folder, Survey *survey)
{
    if (!is_project(folder))
        return FALSE;
    survey->tests = g_ptr_array_new();
    survey->nested = g_ptr_array_new_with_free_func(g_free);
    survey->for_pytest = survey->configured = has_pytest_settings(folder);
    sort_files(folder, survey);
    if (survey->configured)
        return TRUE;

    /* A name is no proof: a script may be called test_connection.py. */
    gboolean has_tests = FALSE;
    for (guint i = 0; i < MIN(survey->tests->len, MOST_FILES_READ); i++) {
        const char *file = survey->tests->pdata[i];
        if (!file_matches(folder, file, "^\\s*(async )?def test|TestCase|^def load_tests"))
            continue;
        has_tests = TRUE;
        gboolean collected = glob_match("{test_*,*_test}.py", path_name(file));
        /* unittest would pass over these tests in silence. */
        if (survey->for_pytest || file_matches(folder, file, "^(import|from) pytest") ||
            (collected && file_matches(folder, file,
                                       "^(async )?def test_(?!suite|main)|"
                                       "^class Test\\w*:(?![\\s\\S]*TestCase)"))) {
            survey->for_pytest = TRUE;
            break;
        }
    }
    survey->for_pytest = has_tests && (survey->for_pytest || depends_on_pytest(folder));
    return has_tests;
}

/* A suite's `args` have their variables expanded. */
static char *literal_argument(const char *prefix, const char *text)
{
    GString *word = g_string_new(text);
    g_string_replace(word, "$", "$$", 0);
    return g_string_free(g_string_prepend(word, prefix), FALSE);
}

gboolean python_detect_pytest(const ProjectFolder *folder, GPtrArray *suites)
{
    g_auto(Survey) survey = {0};
    if (!survey_folder(folder, &survey) || !survey.for_pytest)
        return FALSE;
    Suite *suite = runner_add_suite(suites, "pytest", folder);
    if (survey.nested->len == 0)
        return TRUE;
    suite->args = g_new0(char *, survey.nested->len + 1);
    for (guint i = 0; i < survey.nested->len; i++)
        suite->args[i] = literal_argument("--ignore=", survey.nested->pdata[i]);
    return FALSE;
}

/* The folder of the manage.py that has all of the project's tests below it, or NULL. */
static char *django_folder(const ProjectFolder *folder, const Survey *survey)
{
    for (guint i = 0; !survey->for_pytest && i < folder->files->len; i++) {
        const char *file = folder->files->pdata[i], *name = path_name(file);
        gboolean covers = strcmp(name, "manage.py") == 0;
        for (guint n = 0; covers && n < survey->tests->len; n++)
            covers = strncmp(survey->tests->pdata[n], file, name - file) == 0;
        if (covers && file_matches(folder, file, "\\bdjango\\b|DJANGO_"))
            return g_path_get_dirname(file);
    }
    return NULL;
}

gboolean python_detect_django(const ProjectFolder *folder, GPtrArray *suites)
{
    g_auto(Survey) survey = {0};
    if (!is_project(folder) ||
        !g_ptr_array_find_with_equal_func((GPtrArray *)folder->files, "manage.py", has_name,
                                          NULL) ||
        !survey_folder(folder, &survey))
        return FALSE;
    g_autofree char *home = django_folder(folder, &survey);
    if (home == NULL)
        return FALSE;
    Suite *suite = runner_add_suite(suites, "django", folder);
    if (strcmp(home, ".") != 0) {
        g_free(suite->path);
        suite->path = strcmp(folder->path, ".") == 0 ? g_steal_pointer(&home)
                                                     : g_build_filename(folder->path, home, NULL);
    }
    return survey.nested->len == 0;
}

/* Where discovery must start to reach `file`: it enters only packages. */
static char *discovery_start(const ProjectFolder *folder, const char *file)
{
    char *start = g_path_get_dirname(file);
    while (strcmp(start, ".") != 0) {
        g_autofree char *marker = g_build_filename(folder->absolute, start, "__init__.py", NULL);
        if (!g_file_test(marker, G_FILE_TEST_EXISTS))
            break;
        char *parent = g_path_get_dirname(start);
        g_free(start);
        start = parent;
    }
    return start;
}

static void add_discovery(GPtrArray *suites, const ProjectFolder *folder, const char *start,
                          const char *pattern)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autofree char *literal = literal_argument("", start);
    g_strv_builder_add(args, "discover");
    if (strcmp(start, ".") != 0)
        g_strv_builder_add_many(args, "-s", literal, NULL);
    if (pattern != NULL)
        g_strv_builder_add_many(args, "-p", pattern, NULL);
    runner_add_suite(suites, "unittest", folder)->args = g_strv_builder_end(args);
}

gboolean python_detect_unittest(const ProjectFolder *folder, GPtrArray *suites)
{
    g_auto(Survey) survey = {0};
    if (!survey_folder(folder, &survey))
        return FALSE;
    g_autofree char *django = django_folder(folder, &survey);
    if (survey.for_pytest || django != NULL)
        return survey.nested->len == 0;

    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < survey.tests->len; i++) {
        const char *file = survey.tests->pdata[i];
        g_autofree char *start = discovery_start(folder, file);
        const char *pattern = g_str_has_prefix(path_name(file), "test") ? NULL : "*_test.py";
        g_autofree char *key = g_strjoin("/", start, pattern, NULL);
        if (!g_hash_table_contains(seen, key) &&
            file_matches(folder, file, "^class \\w+\\(.*Test|TestCase|^def load_tests")) {
            g_hash_table_add(seen, g_steal_pointer(&key));
            add_discovery(suites, folder, start, pattern);
        }
    }
    return survey.nested->len == 0;
}
