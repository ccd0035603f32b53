#include "config/detect_fallback.h"

#include "base/json.h"
#include "base/regex.h"
#include "base/text.h"
#include "runners/javascript/package.h"
#include "runners/javascript/script.h"
#include "tree/path.h"

#include <string.h>

#define NODE_TOOLS "npm|npx|yarn|pnpm|bun|node|node_modules"
#define PYTHON_TOOLS "py\\.?test|unittest|tox|nox|hatch|setup\\.py\\s+test"

/* What a script or a Makefile says when it starts the tests of this runner, or of a fallback. */
static const struct {
    const char *tool;
    const char *words;
    gboolean runs_scripts; /* It stands for the `test` script of its package.json. */
} mentions[] = {
    {"pytest", PYTHON_TOOLS},
    {"unittest", PYTHON_TOOLS},
    {"go", "go\\w*[)}]?\\s+test|gotest\\w*|ginkgo"},
    {"maven", "mvnw?|maven"},
    {"gradle", "gradlew?"},
    {"ctest", "ctest|cmake"},
    {"meson", "meson|ninja"},
    {"dart", "dart|flutter"},
    {"jest", "jest|" NODE_TOOLS, TRUE},
    {"vitest", "vitest|" NODE_TOOLS, TRUE},
    {"mocha", "mocha|" NODE_TOOLS, TRUE},
    {"node", NODE_TOOLS, TRUE},
    {"npm", NODE_TOOLS, TRUE},
};

static const char *const build_systems[] = {"ctest", "meson", "maven", "gradle", "make", NULL};

static const char RUNS_PACKAGES[] =
    "(?i)\\b(turbo|lerna|nx|workspaces?|wsrun|rush|moon)\\b|\\s(-r|-ws|"
    "--recursive|--filter|--prefix)\\b|"
    "\\bcd\\s";

typedef struct {
    const char *root;
    GPtrArray *suites;
    GPtrArray *folders; /* Of each suite. */
} Found;

char *detected_folder(const char *root, const Suite *suite)
{
    const char *path = suite->path != NULL ? suite->path : suite->cwd;
    g_autofree char *absolute = g_canonicalize_filename(path != NULL ? path : ".", root);
    g_autofree char *folder = g_file_test(absolute, G_FILE_TEST_IS_REGULAR)
                                  ? g_path_get_dirname(absolute)
                                  : g_strdup(absolute);
    const char *inside = path_below(root, folder);
    return g_strdup(inside != NULL ? inside : folder);
}

static const char *tool_of(const Suite *suite)
{
    return suite->runner != NULL ? suite->runner : suite->group;
}

static gboolean runs_scripts(const char *tool)
{
    for (gsize i = 0; i < G_N_ELEMENTS(mentions); i++) {
        if (strcmp(mentions[i].tool, tool) == 0)
            return mentions[i].runs_scripts;
    }
    return FALSE;
}

static gboolean mentions_tool(const char *text, const char *tool)
{
    const char *words = tool;
    for (gsize i = 0; i < G_N_ELEMENTS(mentions); i++)
        words = strcmp(mentions[i].tool, tool) == 0 ? mentions[i].words : words;
    g_autofree char *pattern = g_strdup_printf("(?im)^[^#\\n]*\\b(%s)\\b", words);
    return regex_finds(pattern, text);
}

static void add_command(Found *found, const char *name, const char *folder, const char *const *argv)
{
    Suite *suite = suite_new(name);
    suite->run.argv = g_strdupv((char **)argv);
    suite->cwd = strcmp(folder, ".") != 0 ? g_strdup(folder) : NULL;
    g_ptr_array_add(found->suites, suite);
    g_ptr_array_add(found->folders, g_strdup(folder));
}

static gboolean script_repeats(const Found *found, const char *folder, const char *script)
{
    for (guint i = 0; i < found->suites->len; i++) {
        const char *inside = path_below(folder, found->folders->pdata[i]);
        const char *tool = tool_of(found->suites->pdata[i]);
        if (!runs_scripts(tool)) {
            if (inside != NULL && mentions_tool(script, tool))
                return TRUE;
        } else if (inside != NULL) {
            if (strcmp(inside, ".") == 0 || regex_finds(RUNS_PACKAGES, script))
                return TRUE;
        } else if (path_below(found->folders->pdata[i], folder) != NULL &&
                   strstr(script, tool) != NULL) {
            return TRUE;
        }
    }
    return FALSE;
}

static void consider_package(Found *found, const char *folder, const char *file)
{
    g_autoptr(Json) package = json_read_file(file, NULL);
    const char *script = package_script(package, "test");
    if (script == NULL || script_repeats(found, folder, script))
        return;
    g_autofree char *absolute = g_canonicalize_filename(folder, found->root);
    const char *manager = package_manager(absolute);
    /* "bun test" would start bun's own runner, not the script. */
    add_command(found, "npm", folder,
                strcmp(manager, "bun") == 0 ? (const char *[]){manager, "run", "test", NULL}
                                            : (const char *[]){manager, "test", NULL});
    if (script_prints_tap(absolute, package, "test")) {
        Suite *suite = found->suites->pdata[found->suites->len - 1];
        suite->results = (ResultsSetting){TRUE, g_strdup("tap"), g_strdup("stdout")};
    }
}

static gboolean has_target(const char *makefile, const char *target)
{
    g_autofree char *pattern =
        g_strdup_printf("(?m)^([\\w./-]+ +)*%s( +[\\w./-]+)* *:(?!:?=)", target);
    return regex_finds(pattern, makefile);
}

/* Make does nothing, and succeeds, if a file or a folder has the target's name. */
static gboolean may_seem_made(const char *file, const char *makefile, const char *target)
{
    g_autofree char *declared =
        g_strdup_printf("(?m)^\\.PHONY *:(.|\\\\\\r?\\n)*?(?<![\\w./-])%s(?![\\w./-])", target);
    g_autofree char *written = g_strdup_printf("-o *(\\$@|%s\\s)", target);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *namesake = g_build_filename(folder, target, NULL);
    return !regex_finds(declared, makefile) &&
           (g_file_test(namesake, G_FILE_TEST_EXISTS) || regex_finds(written, makefile));
}

static void consider_makefile(Found *found, const char *folder, const char *file)
{
    g_autofree char *text = text_read_file(file, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (text == NULL || strstr(text, "# CMAKE generated file") != NULL)
        return;
    const char *target = has_target(text, "test")    ? "test"
                         : has_target(text, "check") ? "check"
                                                     : NULL;
    g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; target != NULL && i < found->suites->len; i++) {
        const char *other = found->folders->pdata[i];
        const char *tool = tool_of(found->suites->pdata[i]);
        const char *inside = path_below(folder, other);
        /* Inside another project a Makefile is that project's business. Beside one, `check` is most
         * often a linter, and beside a build system it is another way to build the same tests. */
        gboolean is_beside = g_strcmp0(inside, ".") == 0;
        if ((inside == NULL && path_below(other, folder) != NULL) ||
            (is_beside && (strcmp(target, "test") != 0 || g_strv_contains(build_systems, tool))) ||
            (inside != NULL && g_hash_table_add(asked, (char *)tool) && mentions_tool(text, tool)))
            return;
    }
    if (target == NULL)
        return;
    g_autofree char *phony = g_strconcat("--eval=.PHONY:", target, NULL);
    add_command(found, "make", folder,
                may_seem_made(file, text, target) ? (const char *[]){"make", phony, target, NULL}
                                                  : (const char *[]){"make", target, NULL});
}

static int shallower_first(gconstpointer a, gconstpointer b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    return (int)(path_name(left) - left) - (int)(path_name(right) - right);
}

static GPtrArray *files_named(const GPtrArray *files, const char *const *names)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        if (g_strv_contains(names, path_name(files->pdata[i])))
            g_ptr_array_add(chosen, files->pdata[i]);
    }
    g_ptr_array_sort(chosen, shallower_first);
    return chosen;
}

static void consider(Found *found, const char *path,
                     void (*look)(Found *found, const char *folder, const char *file))
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *file = g_build_filename(found->root, path, NULL);
    look(found, folder, file);
}

void detect_fallbacks(const char *root, const GPtrArray *files, GPtrArray *suites)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < suites->len; i++)
        g_ptr_array_add(folders, detected_folder(root, suites->pdata[i]));
    Found found = {root, suites, folders};

    /* A workspace gives way to its packages, but a Makefile speaks for those below it. */
    g_autoptr(GPtrArray) packages = files_named(files, (const char *[]){"package.json", NULL});
    for (guint i = packages->len; i > 0; i--)
        consider(&found, packages->pdata[i - 1], consider_package);
    g_autoptr(GPtrArray) makefiles =
        files_named(files, (const char *[]){"GNUmakefile", "Makefile", "makefile", NULL});
    for (guint i = 0; i < makefiles->len; i++)
        consider(&found, makefiles->pdata[i], consider_makefile);
}
