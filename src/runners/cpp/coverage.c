/* build_folder.c has made a build with --coverage. A program that the user built may instead have
 * Clang's source-based coverage. */
#include "runners/cpp/coverage.h"

#include "base/diag.h"
#include "runners/cpp/build_folder.h"
#include "runners/cpp/gcov.h"
#include "runners/llvm_cov.h"

#include <string.h>

static void move_to_twin(const RunnerJob *job, char **path)
{
    g_autofree char *absolute = g_canonicalize_filename(*path, job->cwd);
    char *moved = strchr(*path, '/') != NULL ? build_folder_twin_of(job, absolute) : NULL;
    if (moved != NULL) {
        g_free(*path);
        *path = moved;
    }
}

static void redirect(RunnerJob *job)
{
    for (char **word = job->program; *word != NULL; word++)
        move_to_twin(job, word);
    move_to_twin(job, &job->path);
    move_to_twin(job, &job->cwd);
}

static gboolean equip(RunnerJob *job, Step *step, const char *folder, GError **error G_GNUC_UNUSED)
{
    gcov_equip(step, folder);
    llvm_cov_equip(step, folder);
    if (step->cwd == NULL)
        step->cwd = g_strdup(job->cwd); /* PWD goes with it, if the folder has moved. */
    return TRUE;
}

static gboolean gather_imported(RunnerJob *job, const char *folder, const char *report,
                                GError **error)
{
    if (gcov_has_counts(folder))
        return gcov_export(job, folder, report, error);
    diag_set(error, "the tests ran no program that was built with --coverage");
    if (job->no_build)
        diag_next(error, "run with --coverage once without --no-build");
    return FALSE;
}

static gboolean gather_program(RunnerJob *job, const char *folder, const char *report,
                               GError **error)
{
    if (gcov_has_counts(folder) || !llvm_cov_has_profiles(folder))
        return gather_imported(job, folder, report, error);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_add(programs, job->suite->path != NULL ? job->path : job->program[0]);
    LlvmTools tools = {.how_to_install = "install the LLVM tools of the project's Clang, or name "
                                         "them in LLVM_COV and LLVM_PROFDATA"};
    return llvm_cov_export(job, &tools, folder, programs, report, error);
}

const Collector imported_collector = {
    .next_step = "build with GCC or Clang; for a preset, add --coverage to its compiler flags",
    .equip = equip,
    .gather = gather_imported,
};

const Collector test_program_collector = {
    .next_step = "compile and link the test program with --coverage",
    .redirect = redirect,
    .equip = equip,
    .gather = gather_program,
};
