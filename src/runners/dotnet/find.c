#include "runners/dotnet/find.h"

#include "base/glob.h"
#include "runners/arguments.h"
#include "runners/dotnet/options.h"
#include "runners/dotnet/projects.h"
#include "tree/path.h"

#include <string.h>

static void add_suite(const char *root, const char *project, const char *solution,
                      GPtrArray *suites)
{
    const char *path = path_below(root, project);
    if (path == NULL)
        return;
    for (guint i = 0; i < suites->len; i++) {
        if (g_strcmp0(((Suite *)suites->pdata[i])->path, path) == 0)
            return;
    }
    const char *name = path_name(path);
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".csproj"));
    Suite *suite = suite_new(stem);
    suite->runner = g_strdup("dotnet");
    suite->path = g_strdup(path);
    suite->each = solution != NULL ? glob_escape(path_below(root, solution)) : NULL;
    g_ptr_array_add(suites, suite);
}

/* A project that no solution above it lists is a suite too, built alone. */
gboolean dotnet_detect(const ProjectFolder *folder, GPtrArray *suites)
{
    g_autoptr(GPtrArray) projects = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < folder->files->len; i++) {
        const char *name = folder->files->pdata[i];
        if (strchr(name, '/') != NULL ||
            (strstr(name, "proj") == NULL && strstr(name, ".sln") == NULL))
            continue;
        g_autofree char *file = g_build_filename(folder->absolute, name, NULL);
        g_autoptr(GPtrArray) members =
            dotnet_is_solution(name) ? dotnet_solution_tests(file, NULL) : NULL;
        for (guint j = 0; members != NULL && j < members->len; j++)
            add_suite(folder->root, members->pdata[j], file, suites);
        if (dotnet_is_project(name) && dotnet_looks_like_tests(file))
            g_ptr_array_add(projects, g_steal_pointer(&file));
    }
    for (guint i = 0; i < projects->len; i++)
        add_suite(folder->root, projects->pdata[i], NULL, suites);
    return FALSE;
}

static gboolean names_target(const Argument *arg, gboolean follows_an_option)
{
    if (argument_is(arg, "--project --solution"))
        return arg->value != NULL;
    const char *word = arg->words[0];
    return arg->name_length == 0 &&
           (dotnet_is_project(word) || dotnet_is_solution(word) || g_str_has_suffix(word, ".dll") ||
            (!follows_an_option && g_file_test(word, G_FILE_TEST_IS_DIR)));
}

gboolean dotnet_adopt(char *const *argv, Suite *suite)
{
    if (!arguments_name_program(argv[0], "dotnet") || g_strcmp0(argv[1], "test") != 0 ||
        arguments_have(argv + 2, DOTNET_VALUED_OPTIONS, "-t --list-tests -h --help --test-modules"))
        return FALSE;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, argv[0]);
    const char *target = NULL;
    gboolean follows_an_option = FALSE; /* One that is unknown here, and may take a value. */
    for (Argument arg = arguments_begin(argv + 2, DOTNET_VALUED_OPTIONS); arguments_next(&arg);) {
        if (target == NULL && names_target(&arg, follows_an_option)) {
            target = arg.value;
            continue;
        }
        follows_an_option = arg.name_length > 0 && arg.value == NULL &&
                            !argument_is(&arg, "--no-build --no-restore --nologo --blame");
        for (guint i = 0; i < arg.count; i++)
            g_ptr_array_add(words, arg.words[i]);
    }
    g_ptr_array_add(words, NULL);
    g_free(suite->path);
    suite->path = g_canonicalize_filename(target != NULL ? target : ".", NULL);
    if (suite->cwd == NULL)
        suite->cwd = g_get_current_dir();
    return arguments_adopt((char *const *)words->pdata, 1, 1, suite);
}

gboolean dotnet_expand(const char *file, GPtrArray **members, GError **error)
{
    if (!dotnet_is_solution(file))
        return TRUE;
    *members = dotnet_solution_tests(file, error);
    return *members != NULL;
}
