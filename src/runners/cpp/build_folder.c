#include "runners/cpp/build_folder.h"

#include "base/diag.h"
#include "base/escape.h"
#include "base/glob.h"
#include "base/out_file.h"
#include "base/regex.h"
#include "os/file.h"
#include "tree/contains.h"
#include "tree/find.h"
#include "tree/path.h"

#include <string.h>

const OsProcessPattern build_folder_servers[] = {{"sccache"}, {"mspdbsrv"}, {NULL}};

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
    g_autofree char *target_system = cmake_cache_value(folder, "CMAKE_SYSTEM_NAME");
    g_autofree char *testing = cmake_cache_value(folder, "BUILD_TESTING");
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

static char *users_folder(const BuildSystem *system, const char *source, const char *configuration)
{
    g_autofree char *folder = folder_of_source(system, source);
    if (folder == NULL || configuration == NULL)
        return g_steal_pointer(&folder);
    g_autofree char *type = cmake_cache_value(folder, "CMAKE_BUILD_TYPE");
    g_autofree char *first_of_several = cmake_configuration(folder, NULL);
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
