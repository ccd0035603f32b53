#include "drivers/claims.h"

#include "base/glob.h"
#include "base/text.h"
#include "config/detect_fallback.h"
#include "runners/job_setup.h"
#include "tree/path.h"

#include <string.h>

enum {
    LARGEST_SCRIPT = 256 << 10
};

/* The runners, and the programs, that can run the same projects. */
typedef struct {
    const char *const *words;
    gboolean needs_project_file; /* The tool does not look below the folder that it is given. */
} Family;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Family families[] = {
    {WORDS("pytest", "unittest", "tox", "nox")},
    {WORDS("jest", "vitest", "mocha", "node", "npm", "pnpm", "yarn", "bun")},
    {WORDS("cargo", "nextest")},
    {WORDS("ctest", "meson", "gtest", "catch2", "cmake", "ninja")},
    {WORDS("maven", "gradle", "mvn", "mvnw", "gradlew")},
    {WORDS("dart", "flutter")},
    {WORDS("go", "gotestsum")},
    {WORDS("bats")},
    {WORDS("unity", "Unity")},
    {WORDS("dotnet"), .needs_project_file = TRUE},
};

struct Claims {
    const char *root;
    GPtrArray *projects;
    GHashTable *read; /* The commands, with their folders, that were looked at. */
};

static const Family *family_of(const char *word)
{
    for (gsize i = 0; word != NULL && i < G_N_ELEMENTS(families); i++) {
        if (g_strv_contains(families[i].words, word))
            return &families[i];
    }
    return NULL;
}

/* A NULL tool is any. */
static gboolean can_run(const char *tool, const TestProject *project)
{
    const Family *family = family_of(tool);
    return tool == NULL || strcmp(tool, project->tool) == 0 ||
           (family != NULL && g_strv_contains(family->words, project->tool));
}

static void project_free(gpointer data)
{
    TestProject *project = data;
    g_free(project->path);
    g_free(project->folder);
    g_ptr_array_unref(project->whole);
    g_free(project);
}

Claims *claims_new(const char *root, const GPtrArray *detected)
{
    Claims *claims = g_new(Claims, 1);
    *claims = (Claims){root, g_ptr_array_new_with_free_func(project_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    /* A project may be found once for each of its platforms. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < detected->len; i++) {
        const Suite *suite = detected->pdata[i];
        const char *tool = suite->runner != NULL ? suite->runner : suite->run.argv[0];
        /* Once a project has its file, `make test` mostly starts proctor itself. */
        if (strcmp(tool, "make") == 0)
            continue;
        g_autofree char *folder = detected_folder(root, suite);
        if (!g_hash_table_add(seen, g_strjoin("\n", tool, folder, suite->path, NULL)))
            continue;
        TestProject *project = g_new(TestProject, 1);
        *project =
            (TestProject){tool, suite->runner == NULL,
                          g_canonicalize_filename(suite->path != NULL ? suite->path : folder, root),
                          g_canonicalize_filename(folder, root), .whole = g_ptr_array_new()};
        g_ptr_array_add(claims->projects, project);
    }
    return claims;
}

void claims_free(Claims *claims)
{
    g_ptr_array_unref(claims->projects);
    g_hash_table_unref(claims->read);
    g_free(claims);
}

const GPtrArray *claims_projects(const Claims *claims)
{
    return claims->projects;
}

/* Each of these claims the projects that stand in one relation to `path`, and says whether there
 * were any. `owner` is NULL unless a suite names the path itself. */

static gboolean claim_same(Claims *claims, const char *tool, const char *path, const Suite *owner)
{
    gboolean any = FALSE;
    for (guint i = 0; i < claims->projects->len; i++) {
        TestProject *project = claims->projects->pdata[i];
        if ((strcmp(path, project->path) != 0 && strcmp(path, project->folder) != 0) ||
            !can_run(tool, project))
            continue;
        any = project->is_claimed = TRUE;
        if (owner != NULL)
            g_ptr_array_add(project->whole, (gpointer)owner);
    }
    return any;
}

static gboolean claim_members(Claims *claims, const char *tool, const char *file,
                              const Suite *owner)
{
    gboolean is_list = FALSE;
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++) {
        g_autoptr(GPtrArray) members = NULL;
        if ((*runner)->expand != NULL)
            (*runner)->expand(file, &members, NULL);
        for (guint i = 0; members != NULL && i < members->len; i++)
            claim_same(claims, tool, members->pdata[i], owner);
        is_list |= members != NULL;
    }
    return is_list;
}

static gboolean claim_members_in(Claims *claims, const char *tool, const char *folder,
                                 const Suite *owner)
{
    gboolean any = FALSE;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        any |= claim_members(claims, tool, file, owner);
    }
    return any;
}

static gboolean claim_below(Claims *claims, const char *tool, const char *path)
{
    gboolean any = FALSE;
    for (guint i = 0; i < claims->projects->len; i++) {
        TestProject *project = claims->projects->pdata[i];
        if (path_below(path, project->folder) != NULL && can_run(tool, project))
            any = project->is_claimed = TRUE;
    }
    return any;
}

/* The innermost project that `path` is a part of. */
static gboolean claim_around(Claims *claims, const char *tool, const char *path)
{
    const TestProject *innermost = NULL;
    for (guint i = 0; i < claims->projects->len; i++) {
        const TestProject *project = claims->projects->pdata[i];
        if (path_below(project->folder, path) != NULL && can_run(tool, project) &&
            (innermost == NULL || strlen(project->folder) > strlen(innermost->folder)))
            innermost = project;
    }
    return innermost != NULL && claim_same(claims, tool, innermost->folder, NULL);
}

/* out/Api.Tests.dll is built from Api.Tests.csproj. */
static gboolean claim_namesake(Claims *claims, const char *tool, const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    gboolean any = FALSE;
    for (guint i = 0; g_strcmp0(dot, ".dll") == 0 && i < claims->projects->len; i++) {
        TestProject *project = claims->projects->pdata[i];
        const char *own = path_name(project->path);
        if (strncmp(own, name, (gsize)(dot - name)) == 0 &&
            strrchr(own, '.') == own + (dot - name) && can_run(tool, project))
            any = project->is_claimed = TRUE;
    }
    return any;
}

/* What `tool` runs when it is given `path`. */
static gboolean claim_for_tool(Claims *claims, const char *tool, const char *path,
                               const Suite *owner)
{
    const Family *family = family_of(tool);
    if (family == NULL || !family->needs_project_file)
        return claim_same(claims, tool, path, owner) || claim_below(claims, tool, path) ||
               claim_around(claims, tool, path);
    return claim_members(claims, tool, path, owner) ||
           claim_members_in(claims, tool, path, owner) || claim_same(claims, tool, path, owner) ||
           claim_namesake(claims, tool, path) || claim_around(claims, tool, path);
}

static void add_words(GPtrArray *words, const char *text)
{
    for (const char *at = text; *at != '\0';) {
        gsize length = strcspn(at, " \t\r\n;&|()<>'\"`=,");
        if (*at == '#')
            length = strcspn(at, "\n");
        else if (length > 0)
            g_ptr_array_add(words, g_strndup(at, length));
        at += MAX(length, 1);
    }
}

/* The words of the command, and of the scripts that it names. */
static GPtrArray *words_of(const char *command, const char *cwd)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    add_words(words, command);
    for (guint i = 0, count = words->len; i < count; i++) {
        const char *word = words->pdata[i];
        gboolean is_make = strcmp(word, "make") == 0;
        g_autofree char *file = g_canonicalize_filename(is_make ? "Makefile" : word, cwd);
        g_autofree char *script = g_file_test(file, G_FILE_TEST_IS_REGULAR)
                                      ? text_read_file(file, LARGEST_SCRIPT, NULL, NULL)
                                      : NULL;
        if (script != NULL && (is_make || g_str_has_prefix(script, "#!") ||
                               glob_match("*.{sh,ps1,cmd,bat,py}", path_name(file))))
            add_words(words, script);
    }
    return words;
}

/* A command runs the projects that it names. If it names only their tool, it runs what that finds.
 */
static void claim_for_command(Claims *claims, const Suite *suite, const RunnerJob *job)
{
    g_autofree char *command =
        suite->run.argv != NULL ? g_strjoinv(" ", suite->run.argv) : g_strdup(suite->run.shell);
    if (command == NULL ||
        !g_hash_table_add(claims->read, g_strjoin("\n", job->cwd, command, NULL)))
        return;
    g_autoptr(GPtrArray) words = words_of(command, job->cwd);
    g_autoptr(GHashTable) tools = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < words->len; i++) {
        const Family *family = family_of(path_name(words->pdata[i]));
        if (family != NULL)
            g_hash_table_add(tools, (gpointer)family->words[0]);
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *path = g_canonicalize_filename(words->pdata[i], job->cwd);
        if (strcmp(path, job->cwd) != 0 && path_below(claims->root, path) != NULL &&
            g_file_test(path, G_FILE_TEST_EXISTS)) {
            if (!claim_members(claims, NULL, path, NULL) && !claim_namesake(claims, NULL, path))
                claim_same(claims, NULL, path, NULL);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, tools);
    for (gpointer tool; g_hash_table_iter_next(&each, &tool, NULL);) {
        gboolean names_some = FALSE;
        for (guint i = 0; i < paths->len; i++)
            names_some |= claim_for_tool(claims, tool, paths->pdata[i], NULL);
        if (!names_some && suite->path == NULL)
            claim_for_tool(claims, tool, job->cwd, NULL);
    }
}

static void claim_for_plain_path(Claims *claims, const Suite *suite, const char *path)
{
    if (!claim_members(claims, NULL, path, suite) && !claim_same(claims, NULL, path, suite) &&
        !claim_namesake(claims, NULL, path) && !claim_below(claims, NULL, path))
        claim_around(claims, NULL, path);
}

/* `npm test` mostly starts what a suite in that package starts itself. */
static void claim_scripts_around(Claims *claims, const char *path)
{
    for (guint i = 0; i < claims->projects->len; i++) {
        TestProject *project = claims->projects->pdata[i];
        project->is_claimed |= project->is_script && path_below(project->folder, path) != NULL;
    }
}

void claims_add_suite(Claims *claims, const Suite *suite)
{
    RunnerJob job = {.suite = suite, .root = claims->root};
    job_setup_folders(&job);
    const Runner *runner = runner_find(suite->runner, NULL);
    /* What it will match is not built yet, or hangs on a variable that is not set. */
    gboolean is_open = suite->origin == SUITE_EMPTY_EACH || strchr(job.path, '$') != NULL;
    if (suite->runner != NULL) {
        if (is_open ||
            (!claim_for_tool(claims, suite->runner, job.path, suite) && runner->built_apart))
            claim_below(claims, suite->runner, claims->root);
    } else {
        if (suite->path != NULL)
            claim_for_plain_path(claims, suite, job.path);
        else if (strcmp(job.cwd, claims->root) != 0)
            claim_same(claims, NULL, job.cwd, NULL);
        claim_for_command(claims, suite, &job);
    }
    claim_scripts_around(claims, job.path);
    job_setup_clear(&job);
}

void claims_add_any_value(Claims *claims, const Suite *suite, const char *value)
{
    const char *written = suite->path != NULL ? suite->path : suite->cwd;
    if (written == NULL || *value == '\0' || strstr(written, value) == NULL)
        return;
    g_autofree char *plain = glob_escape(written);
    g_autofree char *plain_value = glob_escape(value);
    g_autoptr(GString) relative = g_string_new(plain);
    g_string_replace(relative, plain_value, "*", 0);
    g_autofree char *root = glob_escape(claims->root);
    g_autofree char *pattern = g_canonicalize_filename(relative->str, root);
    for (guint i = 0; i < claims->projects->len; i++) {
        TestProject *project = claims->projects->pdata[i];
        project->is_claimed |=
            can_run(suite->runner, project) &&
            (glob_match(pattern, project->path) || glob_match(pattern, project->folder));
    }
}
