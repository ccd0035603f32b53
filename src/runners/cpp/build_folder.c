#include "runners/cpp/build_folder.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/out_file.h"
#include "base/regex.h"
#include "base/text.h"
#include "os/file.h"
#include "runners/cpp/coverage_build.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

#define TESTS "(?:UNIT_?)?TEST(?:S|ING)?"

struct BuildSystem {
    const char *project_file;
    const char *scripts;   /* A glob for the files that declare tests, */
    const char *test_sign; /* and what one of them then matches. */
    const char *marker;    /* Written in a build folder, */
    const char *generated; /* and this once it is configured without error. */
    /* The source folder and the build folder, as they were when it was configured. */
    void (*read_origin)(const char *folder, char **source, char **build);
    Step *(*configure)(const RunnerJob *job, const char *source, const char *folder,
                       const char *configuration);
    Step *(*make)(const RunnerJob *job, const char *folder, const char *configuration);
    gboolean (*instrument)(const RunnerJob *job, const char *model, Step *step, GError **error);
};

const OsProcessPattern build_folder_servers[] = {{"sccache"}, {"mspdbsrv"}, {NULL}};

/* NULL if it is absent or empty. */
static char *cache_value(const char *folder, const char *name)
{
    g_autofree char *cache = tree_read_file(folder, "CMakeCache.txt");
    g_autofree char *pattern = g_strdup_printf("(?im)^%s:\\w+=(.+)$", name);
    return regex_first_group(pattern, cache);
}

char *build_folder_configuration(const char *folder, const char *wanted)
{
    if (wanted != NULL)
        return g_strdup(wanted);
    /* Projects set the list of configurations even where the generator has only one. */
    g_autofree char *generator = cache_value(folder, "CMAKE_GENERATOR");
    if (!regex_finds("Multi|Visual|Xcode", generator))
        return NULL;
    char *all = cache_value(folder, "CMAKE_CONFIGURATION_TYPES");
    if (all != NULL)
        all[strcspn(all, ";")] = '\0';
    return all;
}

static void cmake_read_origin(const char *folder, char **source, char **build)
{
    *source = cache_value(folder, "CMAKE_HOME_DIRECTORY");
    *build = cache_value(folder, "CMAKE_CACHEFILE_DIR");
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

char *build_folder_tests_switch(const char *folder)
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
    g_autofree char *cmake = cache_value(folder, "CMAKE_COMMAND");
    gboolean is_there = cmake != NULL && g_file_test(cmake, G_FILE_TEST_IS_EXECUTABLE);
    Step *step = step_new();
    step_add(step, is_there ? cmake : "cmake", "--build", folder, NULL);
    g_autofree char *chosen = build_folder_configuration(folder, configuration);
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

static void meson_read_origin(const char *folder, char **source, char **build)
{
    g_autofree char *path = g_build_filename(folder, "meson-info", "meson-info.json", NULL);
    g_autoptr(Json) info = json_read_file(path, NULL);
    *source = g_strdup(json_text(json_member(info, "directories"), "source"));
    *build = g_strdup(json_text(json_member(info, "directories"), "build"));
}

static const char *meson_program(const RunnerJob *job)
{
    return job->program != NULL && g_str_has_suffix(job->program[0], "meson") ? job->program[0]
                                                                              : "meson";
}

static Step *meson_configure(const RunnerJob *job, const char *source, const char *folder,
                             const char *configuration)
{
    Step *step = step_new();
    step_add(step, meson_program(job), "setup", folder, source, NULL);
    if (configuration != NULL)
        step_add_printf(step, "--buildtype=%s", configuration);
    return step;
}

static Step *meson_make(const RunnerJob *job, const char *folder, const char *configuration)
{
    (void)configuration;
    g_autofree char *ninja = runner_job_find_program(job, "ninja");
    g_autofree char *rules = g_build_filename(folder, "build.ninja", NULL);
    /* Programs that only the tests need are not part of "all". */
    gboolean has_test_target = tree_file_contains(rules, "\nbuild meson-test-prereq:");
    Step *step = step_new();
    if (ninja != NULL && tree_has_file(folder, "build.ninja")) {
        step_add(step, "ninja", "-C", folder, "all", has_test_target ? "meson-test-prereq" : NULL,
                 NULL);
    } else {
        step_add(step, meson_program(job), "compile", "-C", folder,
                 has_test_target ? "--ninja-args=all,meson-test-prereq" : NULL, NULL);
    }
    if (job->build_jobs != 0)
        step_add_printf(step, "-j%u", job->build_jobs);
    return step;
}

const BuildSystem build_system_meson = {
    .project_file = "meson.build",
    .scripts = "**/meson.build",
    .test_sign = "(?im)^[^#\\n]*\\b(test)\\s*\\(",
    .marker = "meson-private",
    .generated = "meson-private/meson_test_setup.dat",
    .read_origin = meson_read_origin,
    .configure = meson_configure,
    .make = meson_make,
    .instrument = coverage_build_meson,
};

char *build_folder_around(const BuildSystem *system, const char *path, const char *root)
{
    g_autofree char *folder = g_strdup(path);
    while (!tree_has_file(folder, system->marker)) {
        char *slash = strrchr(folder, G_DIR_SEPARATOR);
        if (slash == NULL || slash == folder || strcmp(folder, root) == 0)
            return NULL;
        *slash = '\0';
    }
    return g_steal_pointer(&folder);
}

static gboolean is_same_folder(const char *a, const char *b)
{
    OsFileInfo first, second;
    return a != NULL && os_file_info(a, true, &first) == 0 && os_file_info(b, true, &second) == 0 &&
           first.device == second.device && first.inode == second.inode;
}

/* A build folder that was copied along with its project still builds the original. */
static gboolean builds_source(const BuildSystem *system, const char *folder, const char *source)
{
    g_autofree char *its_source = NULL;
    g_autofree char *its_folder = NULL;
    system->read_origin(folder, &its_source, &its_folder);
    return tree_has_file(folder, system->generated) && is_same_folder(its_source, source) &&
           is_same_folder(its_folder, folder);
}

static gint64 last_used_ns(const BuildSystem *system, const char *folder)
{
    const char *const signs[] = {system->generated, ".ninja_log", "CMakeFiles"};
    gint64 latest = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = g_build_filename(folder, signs[i], NULL);
        OsFileInfo info;
        if (os_file_info(path, true, &info) == 0)
            latest = MAX(latest, info.modified_ns);
    }
    return latest;
}

static gboolean can_run_tests(const BuildSystem *system, const char *folder)
{
    if (system != &build_system_cmake)
        return TRUE;
    g_autofree char *target_system = cache_value(folder, "CMAKE_SYSTEM_NAME");
    g_autofree char *testing = cache_value(folder, "BUILD_TESTING");
    return tree_has_file(folder, "CTestTestfile.cmake") && target_system == NULL &&
           g_strcmp0(testing, "OFF") != 0;
}

/* The most recently used build folder below `source` that was configured for it, or NULL. */
static char *folder_of_source(const BuildSystem *system, const char *source)
{
    g_autofree char *pattern =
        g_strconcat("{*,{build,_build,.build,builds,out,out/build}/*}/", system->marker, NULL);
    g_autoptr(GPtrArray) markers = tree_find(source, pattern);
    char *best = NULL;
    for (guint i = 0; i < markers->len; i++) {
        g_autofree char *marker = g_build_filename(source, markers->pdata[i], NULL);
        g_autofree char *folder = g_path_get_dirname(marker);
        if (!builds_source(system, folder, source) || !can_run_tests(system, folder))
            continue;
        if (best == NULL || last_used_ns(system, folder) > last_used_ns(system, best)) {
            g_free(best);
            best = g_steal_pointer(&folder);
        }
    }
    return best;
}

static gboolean declares_tests(const BuildSystem *system, const ProjectFolder *folder)
{
    if (!g_hash_table_contains(folder->entries, system->project_file))
        return FALSE;
    g_autofree char *top = tree_read_file(folder->absolute, system->project_file);
    gboolean is_project = regex_finds("(?im)^\\s*(project|cmake_minimum_required)\\s*\\(", top);
    for (guint i = 0; is_project && i < folder->files->len; i++) {
        if (!glob_match(system->scripts, folder->files->pdata[i]))
            continue;
        g_autofree char *text = tree_read_file(folder->absolute, folder->files->pdata[i]);
        if (regex_finds(system->test_sign, text))
            return TRUE;
    }
    return FALSE;
}

const BuildSystem *build_folder_system_of(const ProjectFolder *folder)
{
    gboolean has_cmake = declares_tests(&build_system_cmake, folder);
    if (!declares_tests(&build_system_meson, folder))
        return has_cmake ? &build_system_cmake : NULL;
    g_autofree char *built = folder_of_source(&build_system_meson, folder->absolute);
    return has_cmake && built == NULL ? &build_system_cmake : &build_system_meson;
}

static char *own_folder(const RunnerJob *job, const BuildSystem *system, const char *source,
                        const char *configuration)
{
    const char *below = path_below(job->root, source) != NULL ? source + strlen(job->root) : source;
    g_autofree char *label = g_strconcat(system == &build_system_cmake ? "cmake" : "meson", below,
                                         configuration != NULL ? "-" : NULL, configuration, NULL);
    g_autofree char *name = escape_file_name(label);
    return g_build_filename(job->state_folder, "build", name, NULL);
}

static gboolean configure_anew(RunnerJob *job, const Step *step, const char *folder)
{
    os_remove_tree(folder);
    if (runner_job_build(job, step))
        return TRUE;
    /* CMake writes its files even after some errors. */
    os_remove_tree(folder);
    return FALSE;
}

static gboolean configure(RunnerJob *job, const BuildSystem *system, const char *source,
                          const char *folder, const char *configuration, GError **error)
{
    if (builds_source(system, folder, source))
        return TRUE;
    if (job->no_build) {
        diag_set(error, "nothing has been built for %s", source);
        return diag_next(error, "run once without --no-build, or set `path` to the build folder");
    }
    g_autoptr(Step) step = system->configure(job, source, folder, configuration);
    return configure_anew(job, step, folder);
}

gboolean build_folder_make(RunnerJob *job, const BuildSystem *system, const char *folder,
                           const char *configuration)
{
    g_autoptr(Step) step = system->make(job, folder, configuration);
    return runner_job_build(job, step);
}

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

GHashTable *build_folder_excluded_targets(const char *folder)
{
    g_autofree char *top = cache_value(folder, "CMAKE_HOME_DIRECTORY");
    g_autofree char *built = cache_value(folder, "CMAKE_CACHEFILE_DIR");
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

gboolean build_folder_make_targets(RunnerJob *job, const char *folder, const char *configuration,
                                   char *const *targets)
{
    g_autoptr(Step) step = cmake_make(job, folder, configuration);
    step_add(step, "--target", NULL);
    step_add_all(step, targets);
    return runner_job_build(job, step);
}

static char *users_folder(const BuildSystem *system, const char *source, const char *configuration)
{
    g_autofree char *folder = folder_of_source(system, source);
    if (folder == NULL || configuration == NULL)
        return g_steal_pointer(&folder);
    g_autofree char *type = cache_value(folder, "CMAKE_BUILD_TYPE");
    g_autofree char *first_of_several = build_folder_configuration(folder, NULL);
    gboolean fits =
        first_of_several != NULL || (type != NULL && g_ascii_strcasecmp(type, configuration) == 0);
    return fits ? g_steal_pointer(&folder) : NULL;
}

/* The folder that is built for coverage in the place of a build folder, or of a source's. */
static char *twin_folder(const RunnerJob *job, const BuildSystem *system, const char *original,
                         const char *configuration)
{
    g_autofree char *kind =
        g_strconcat("coverage", configuration != NULL ? "-" : NULL, configuration, NULL);
    return own_folder(job, system, original, kind);
}

char *build_folder_twin_of(const RunnerJob *job, const char *path)
{
    const BuildSystem *const systems[] = {&build_system_cmake, &build_system_meson};
    for (gsize i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *around = build_folder_around(systems[i], path, job->root);
        g_autofree char *twin =
            around != NULL ? twin_folder(job, systems[i], around, job->suite->configuration) : NULL;
        if (twin != NULL && tree_has_file(twin, systems[i]->generated))
            return g_strconcat(twin, path + strlen(around), NULL);
    }
    return NULL;
}

/* It begins again when the options of `model`, which may be NULL, have changed. */
static gboolean configure_twin(RunnerJob *job, const BuildSystem *system, const char *source,
                               const char *model, const char *twin, const char *configuration,
                               GError **error)
{
    static const char record[] = "proctor-options.txt";
    g_autoptr(Step) step = system->configure(job, source, twin, configuration);
    if (!system->instrument(job, model, step, error))
        return FALSE;
    g_autofree char *variables = step->env != NULL ? g_strjoinv("\n", step->env) : NULL;
    g_autoptr(GString) options = g_string_new(variables);
    for (guint i = 0; i < step->argv->len; i++)
        g_string_append_printf(options, "\n%s", (const char *)step->argv->pdata[i]);
    g_autofree char *before = tree_read_file(twin, record);
    if (builds_source(system, twin, source) && g_strcmp0(before, options->str) == 0)
        return TRUE;
    if (!configure_anew(job, step, twin))
        return FALSE;
    g_autofree char *path = g_build_filename(twin, record, NULL);
    out_file_put_whole(path, options->str, -1, 0666, NULL);
    return TRUE;
}

/* Under --coverage, replaces `*folder` with its twin. With --no-build and no twin it stays: the
 * user may have built it for coverage. */
static gboolean choose_twin(RunnerJob *job, const BuildSystem *system, const char *place,
                            char **folder, const char *configuration, GError **error)
{
    const char *model = *folder;
    g_autofree char *source = NULL;
    g_autofree char *built = NULL;
    if (model != NULL)
        system->read_origin(model, &source, &built);
    g_autofree char *twin = twin_folder(job, system, model != NULL ? model : place, configuration);
    if (job->no_build && !tree_has_file(twin, system->generated))
        return TRUE;
    if (!job->no_build && !configure_twin(job, system, source != NULL ? source : place, model, twin,
                                          configuration, error))
        return FALSE;
    g_free(*folder);
    *folder = g_steal_pointer(&twin);
    return TRUE;
}

char *build_folder_prepare(RunnerJob *job, const BuildSystem *system, const char *place,
                           const char *configuration, GError **error)
{
    g_autofree char *folder = build_folder_around(system, place, job->root);
    const char *within = folder != NULL ? place + strlen(folder) : "";
    if (folder == NULL && !tree_has_file(place, system->project_file)) {
        diag_set(error, "%s is no build folder, and has no %s", place, system->project_file);
        diag_next(error, "set `path` to the project's source folder or build folder");
        return NULL;
    }
    if (folder == NULL)
        folder = users_folder(system, place, configuration);
    if (job->collects && !choose_twin(job, system, place, &folder, configuration, error))
        return NULL;
    if (folder == NULL) {
        folder = own_folder(job, system, place, configuration);
        if (!configure(job, system, place, folder, configuration, error))
            return NULL;
    }
    return build_folder_make(job, system, folder, configuration) ? g_strconcat(folder, within, NULL)
                                                                 : NULL;
}
