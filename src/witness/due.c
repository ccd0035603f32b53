#include "witness/due.h"

#include "base/glob.h"
#include "base/regex.h"
#include "base/text.h"
#include "tree/path.h"

#include <string.h>

/* What discovery does not know of a language's tools. */
typedef struct {
    const char *files;    /* A glob of those that the tools take by default. */
    const char *settings; /* A glob for the names of files that can leave tests out, */
    const char *signs;    /* and a regular expression that shows where one may. */
    const char *project;  /* NULL, or a glob for the name of a file that starts another project. */
} Habits;

static const Habits csharp = {
    "**", "*.{csproj,props,targets,runsettings}",
    "TestCaseFilter|<Where>|<Compile\\s+Remove|EnableDefault(Compile)?Items|CommandLineArguments"};
static const Habits dart = {"**", "dart_test.yaml", "tags|paths|filename|names|test_on|skip",
                            "pubspec.yaml"};
static const Habits go = {"**", .project = "go.mod"};
static const Habits java = {
    "**/src/test/**/{Test*,*Test,*Tests,*TestCase}.java", "{pom.xml,*.gradle,*.gradle.kts}",
    "<skip(Tests|Exec)?>|maven\\.test\\.skip|<(includes|excludes|groups|excludedGroups)>|"
    "<suiteXmlFile|(in|ex)clude(Tags|Categories|Groups|Engines|TestsMatching)|"
    "(in|ex)clude\\W+\\*|onlyIf|enabled\\s*=?\\s*false"};
static const Habits javascript = {
    "**/*.{test,spec}.*", "{package.json,jest.config.*,vite.config.*,vitest.*,.mocharc*}",
    "test(Match|Regex|PathIgnorePatterns|NamePattern)|modulePathIgnorePatterns|"
    "\\b(roots?|rootDir|dir|projects|include|exclude|spec|ignore|f?grep|preset)[\"']?\\s*:",
    "package.json"};
static const Habits python = {
    "**", "{pytest.ini,.pytest.ini,pytest.toml,pyproject.toml,setup.cfg,tox.ini,conftest.py}",
    "(?s)addopts.*[\\s\"'=](-[mk]|--(ignore|deselect))|collect_ignore|pytest_ignore_collect|"
    "pytest_collection_modifyitems"};
static const Habits rust = {"**", "{Cargo.toml,nextest.toml}",
                            "default-(members|filter)|(test|autotests|harness)\\s*=\\s*false|"
                            "\\[workspace\\][^\\[]*(\\[[^\\]]*\\][^\\[]*)?exclude"};
static const Habits other = {"**"};

static const Habits *const habits_of[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = &other,
    [LANGUAGE_CPP] = &other,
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

/* An argument that is not one of these may be a filter. */
#define HARMLESS_ARGUMENT                                                                          \
    "{-[vqxsBV],-vv*,-r[aA],--verbose,--quiet,--color*,--no-color,--tb=*,--strict*,--durations=*," \
    "--cov*,-race,-cover*,-count=*,-timeout=*,-shuffle=*,./...,--release,--locked,--offline,"      \
    "--workspace,--all-features,--all-targets,--no-fail-fast,--no-build,--no-restore,--nologo,"    \
    "--batch-mode,--no-daemon,--ci,--silent,--runInBand,--recursive,--output-on-failure,"          \
    "-nographics,-batchmode,discover}"
/* A command's own words are free, so only these are suspect there. */
#define CHOOSING_OPTION                                                           \
    "(?i)(^|\\s)(-m(?! "                                                          \
    "(pytest|unittest|coverage))|-[kgf]\\b|-(run|skip|short|tags|Dtest|Dgroups)|" \
    "-{1,2}[\\w-]*(filter|grep|ignore|select|exclude|pattern|categor|assembly|pyargs|tests|only))"

gboolean test_is_certain(const SourceTest *test)
{
    return !(test->flags & (TEST_NAME_GENERATED | TEST_SKIPPED | TEST_CONDITIONAL | TEST_EXPLICIT));
}

static gboolean has_choosing_option(char *const *words, const char *shell)
{
    g_autofree char *text = words != NULL ? g_strjoinv(" ", (char **)words) : g_strdup(shell);
    return text != NULL && strchr(text, '-') != NULL && regex_finds(CHOOSING_OPTION, text);
}

static gboolean has_choosing_variable(const Suite *suite)
{
    static const char *const variables[][2] = {{"pytest", "PYTEST_ADDOPTS"},
                                               {"go", "GOFLAGS"},
                                               {"maven", "MAVEN_ARGS"},
                                               {"dotnet", "VSTestTestCaseFilter"},
                                               {"gtest", "GTEST_FILTER"}};
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *name = variables[i][1];
        if (g_environ_getenv(suite->env, name) != NULL ||
            (g_strcmp0(suite->runner, variables[i][0]) == 0 &&
             has_choosing_option(NULL, g_getenv(name))))
            return TRUE;
    }
    return FALSE;
}

gboolean suite_may_choose(const Suite *suite)
{
    for (char **word = suite->args; word != NULL && *word != NULL; word++) {
        /* Detection only takes out the projects that have suites of their own. */
        gboolean is_for_nested = suite->origin == SUITE_DETECTED && strstr(*word, "--ignore=");
        if (!is_for_nested && !glob_match(HARMLESS_ARGUMENT, *word))
            return TRUE;
    }
    return has_choosing_option(suite->program, NULL) ||
           has_choosing_option(suite->run.argv, suite->run.shell) || has_choosing_variable(suite);
}

static gboolean has_signs(const char *root, const char *file, const char *signs)
{
    g_autofree char *path = g_canonicalize_filename(file, root);
    g_autofree char *text = text_read_file(path, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    return text != NULL && regex_finds(signs, text);
}

/* The set of folders whose tests may be left out. */
static GHashTable *doubtful_folders(Sources *sources, const Suite *suite, const Habits *habits)
{
    const char *root = sources_settings(sources)->root;
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *ground = suite_ground(suite, root);
    g_autoptr(GPtrArray) projects =
        sources_files_named(sources, habits->project ? habits->project : "");
    for (guint i = 0; i < projects->len; i++) {
        g_autofree char *folder = g_path_get_dirname(projects->pdata[i]);
        if (path_below(folder, ground) == NULL)
            g_hash_table_add(folders, g_steal_pointer(&folder));
    }
    g_autoptr(GPtrArray) files =
        sources_files_named(sources, habits->settings ? habits->settings : "");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
        gboolean is_near = path_below(folder, ground) != NULL || path_below(ground, folder) != NULL;
        if (is_near && has_signs(root, files->pdata[i], habits->signs))
            g_hash_table_add(folders, g_steal_pointer(&folder));
    }
    /* One that is made for the run cannot be read now. */
    if (suite->runsettings != NULL && (strchr(suite->runsettings, '$') != NULL ||
                                       has_signs(root, suite->runsettings, csharp.signs)))
        g_hash_table_add(folders, g_strdup("."));
    return folders;
}

static gboolean is_below_any(GHashTable *folders, const char *path)
{
    return g_hash_table_contains(folders, ".") || path_passes_through(folders, path);
}

gboolean test_is_for_another_tool(const Suite *suite, const SourceTest *test)
{
    if (g_strcmp0(suite->runner, "unity") == 0)
        return !glob_match("**/{Assets,Packages}/**", test->home);
    /* A file may import a framework that is not its suite's. */
    return suite->runner != NULL && habits_of[test->language->id] == &javascript &&
           !g_str_equal(suite->runner, test->framework);
}

void due_keep(Sources *sources, const Suite *suite, const Filter *filter, GPtrArray *tests)
{
    g_autoptr(GHashTable) doubts =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    gboolean may_choose = suite_may_choose(suite);
    const char *home = NULL;
    gboolean is_home_due = FALSE;
    guint kept = 0;
    for (guint i = 0; !may_choose && i < tests->len; i++) {
        const SourceTest *test = tests->pdata[i];
        if (!test_is_certain(test) || !source_test_matches(test, filter) ||
            test_is_for_another_tool(suite, test))
            continue;
        const Habits *habits = habits_of[test->language->id];
        if (!g_hash_table_contains(doubts, habits))
            g_hash_table_insert(doubts, (gpointer)habits, doubtful_folders(sources, suite, habits));
        if (test->home != home) {
            home = test->home;
            is_home_due = glob_match(habits->files, home) &&
                          !is_below_any(g_hash_table_lookup(doubts, habits), home);
        }
        if (is_home_due)
            tests->pdata[kept++] = (gpointer)test;
    }
    g_ptr_array_set_size(tests, (gint)kept);
}
