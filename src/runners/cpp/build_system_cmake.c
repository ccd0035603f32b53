#include "runners/cpp/build_system.h"

#include "base/regex.h"
#include "runners/cpp/coverage_build.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

#define TESTS "(?:UNIT_?)?TEST(?:S|ING)?"

char *cmake_cache_value(const char *folder, const char *name)
{
    g_autofree char *cache = tree_read_file(folder, "CMakeCache.txt");
    g_autofree char *pattern = g_strdup_printf("(?im)^%s:\\w+=(.+)$", name);
    return regex_first_group(pattern, cache);
}

char *cmake_configuration(const char *folder, const char *wanted)
{
    if (wanted != NULL)
        return g_strdup(wanted);
    /* Projects set the list of configurations even where the generator has only one. */
    g_autofree char *generator = cmake_cache_value(folder, "CMAKE_GENERATOR");
    if (!regex_finds("Multi|Visual|Xcode", generator))
        return NULL;
    char *all = cmake_cache_value(folder, "CMAKE_CONFIGURATION_TYPES");
    if (all != NULL)
        all[strcspn(all, ";")] = '\0';
    return all;
}

static void cmake_read_origin(const char *folder, char **source, char **build)
{
    *source = cmake_cache_value(folder, "CMAKE_HOME_DIRECTORY");
    *build = cmake_cache_value(folder, "CMAKE_CACHEFILE_DIR");
}

/* Libraries often build their tests only on request, by a variable such as FOO_BUILD_TESTS, which
 * need not be declared. One with another prefix than the project's name may be for tests of a
 * special kind, unless it stands before enable_testing(). */
static void turn_on_test_options(const char *source, Step *step)
{
    g_autofree char *text = tree_read_file(source, "CMakeLists.txt");
    if (text == NULL)
        return;
    g_autofree char *named = regex_first_group("(?im)^\\s*project\\s*\\(\\s*\"?([\\w-]+)", text);
    const char *project = named != NULL ? g_strdelimit(named, "-", '_') : "";
    g_autofree char *pattern = g_strdup_printf(
        "^[ \\t]*(?|(?:(?:cmake_dependent_)?option|if)\\s*\\(\\s*"
        "((?:(?:%s_)?(?:BUILD|ENABLE|WITH)_?|(?:BUILD_|ENABLE_)?%s_)" TESTS ")[\\s)]"
        "|if\\s*\\(\\s*((?:[a-z0-9]+_)?(?:(?:BUILD|ENABLE|WITH)_?" TESTS "))\\s*\\)\\s*"
        "(?:(?:#|message).*\\s*)*(?:enable_testing|include\\s*\\(\\s*CTest))",
        project, project);
    g_autoptr(GRegex) regex = regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *option = g_strdup_printf("-D%s=ON", name);
        if (!g_ptr_array_find_with_equal_func(step->argv, option, g_str_equal, NULL))
            step_add(step, option, NULL);
    }
}

char *cmake_tests_switch(const char *folder)
{
    g_autofree char *cache = tree_read_file(folder, "CMakeCache.txt");
    return regex_first_group("(?im)^((?!CMAKE_)\\w*(?<!LA)TEST\\w*):BOOL=(?:OFF|FALSE|NO|0)$",
                             cache);
}

static Step *cmake_configure(const RunnerJob *job, const char *source, const char *folder,
                             const char *configuration)
{
    Step *step = step_new();
    step_add(step, "cmake", "-S", source, "-B", folder, "--no-warn-unused-cli",
             "-DBUILD_TESTING=ON", NULL);
    g_autofree char *ninja = runner_job_find_program(job, "ninja");
    if (ninja != NULL && runner_job_getenv(job, "CMAKE_GENERATOR") == NULL)
        step_add(step, "-G", "Ninja", NULL);
    if (configuration != NULL)
        step_add_printf(step, "-DCMAKE_BUILD_TYPE=%s", configuration);
    turn_on_test_options(source, step);
    return step;
}

static Step *cmake_make(const RunnerJob *job, const char *folder, const char *configuration)
{
    g_autofree char *cmake = cmake_cache_value(folder, "CMAKE_COMMAND");
    gboolean is_there = cmake != NULL && g_file_test(cmake, G_FILE_TEST_IS_EXECUTABLE);
    Step *step = step_new();
    step_add(step, is_there ? cmake : "cmake", "--build", folder, NULL);
    g_autofree char *chosen = cmake_configuration(folder, configuration);
    if (chosen != NULL)
        step_add(step, "--config", chosen, NULL);
    if (runner_job_getenv(job, "CMAKE_BUILD_PARALLEL_LEVEL") == NULL)
        step_add_printf(step, "-j%u",
                        job->build_jobs != 0 ? job->build_jobs : g_get_num_processors());
    return step;
}

const BuildSystem build_system_cmake = {
    .project_file = "CMakeLists.txt",
    .scripts = "**/{CMakeLists.txt,*.cmake}",
    .test_sign = "(?im)^[^#\\n]*\\b(enable_testing\\s*\\(|include\\s*\\(\\s*\"?CTest\\b)",
    .marker = "CMakeCache.txt",
    .generated = "cmake_install.cmake",
    .read_origin = cmake_read_origin,
    .configure = cmake_configure,
    .make = cmake_make,
    .instrument = coverage_build_cmake,
};

/* Whether the CMakeLists.txt of `source`, or one above it up to `top`, keeps anything out of "all".
 * `known` remembers the answers. */
static gboolean excludes_from_all(const char *top, const char *source, GHashTable *known)
{
    gpointer answer = NULL;
    if (g_hash_table_lookup_extended(known, source, NULL, &answer))
        return answer != NULL;
    g_autofree char *script = g_build_filename(source, "CMakeLists.txt", NULL);
    g_autofree char *parent = g_path_get_dirname(source);
    gboolean excludes = tree_file_contains(script, "EXCLUDE_FROM_ALL") ||
                        (strlen(source) > strlen(top) && excludes_from_all(top, parent, known));
    g_hash_table_insert(known, g_strdup(source), excludes ? known : NULL);
    return excludes;
}

GHashTable *cmake_excluded_targets(const char *folder)
{
    g_autofree char *top = cmake_cache_value(folder, "CMAKE_HOME_DIRECTORY");
    g_autofree char *built = cmake_cache_value(folder, "CMAKE_CACHEFILE_DIR");
    g_autofree char *text = tree_read_file(folder, "CMakeFiles/TargetDirectories.txt");
    if (top == NULL || built == NULL || text == NULL)
        return NULL;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    /* Each line is BUILD/SUBFOLDER/CMakeFiles/TARGET.dir. */
    for (char **line = lines; *line != NULL; line++) {
        char *tail = g_strrstr(*line, "/CMakeFiles/");
        if (tail == NULL || !g_str_has_suffix(tail, ".dir") ||
            !g_file_test(*line, G_FILE_TEST_IS_DIR))
            continue;
        *tail = '\0';
        const char *name = tail + strlen("/CMakeFiles/");
        g_autofree char *source =
            g_strconcat(top, path_below(built, *line) != NULL ? *line + strlen(built) : "", NULL);
        if (excludes_from_all(top, source, known))
            g_hash_table_add(targets, g_strndup(name, strlen(name) - strlen(".dir")));
    }
    return g_hash_table_size(targets) > 0 ? g_steal_pointer(&targets) : NULL;
}

gboolean cmake_make_targets(RunnerJob *job, const char *folder, const char *configuration,
                            char *const *targets)
{
    g_autoptr(Step) step = cmake_make(job, folder, configuration);
    step_add(step, "--target", NULL);
    step_add_all(step, targets);
    return runner_job_build(job, step);
}
