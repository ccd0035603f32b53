#include "runners/cpp/test_program.h"

#include "base/diag.h"
#include "base/out_file.h"
#include "runners/cpp/build_folder.h"
#include "tree/contains.h"
#include "tree/path.h"

#include <string.h>

gboolean test_program_validate(const Suite *suite, const char *root, GError **error)
{
    (void)root;
    if (suite->path != NULL || suite->each != NULL || suite->program != NULL)
        return TRUE;
    diag_set(error, "the runner %s needs the test program", suite->runner);
    return diag_next(error, "add `path: build/tests`, or use the runner ctest or meson");
}

char **test_program_words(const RunnerJob *job, GError **error)
{
    (void)error;
    return g_strdupv((char *[]){job->path, NULL});
}

gboolean test_program_build(RunnerJob *job, GError **error)
{
    g_autofree char *program = job->suite->path != NULL
                                   ? g_strdup(job->path)
                                   : g_canonicalize_filename(job->program[0], job->cwd);
    if (job->suite->path == NULL && strchr(job->program[0], '/') == NULL)
        return TRUE;
    const BuildSystem *const systems[] = {&build_system_cmake, &build_system_meson};
    for (gsize i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *folder = build_folder_around(systems[i], program, job->root);
        if (folder != NULL) {
            g_autofree char *built =
                build_folder_prepare(job, systems[i], folder, job->suite->configuration, error);
            return built != NULL;
        }
    }
    return TRUE;
}

gboolean test_program_calls(const char *word, const char *scope, const char *function)
{
    g_autofree char *symbol = g_strconcat(scope, function, NULL);
    return strchr(word, '/') != NULL && tree_file_contains(word, symbol);
}

char *test_program_write_names(const char *folder, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "names.txt", NULL);
    if (!out_file_put_whole(path, text->str, (gssize)text->len, 0666, error))
        return NULL;
    return g_steal_pointer(&path);
}

void test_program_shorten_files(const RunnerJob *job, Report *report)
{
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        if (test->file != NULL && g_path_is_absolute(test->file) &&
            path_below(job->root, test->file) != NULL)
            test->file = path_below(job->root, test->file);
    }
}

void test_program_ended_early(StepEvidence *evidence, const char *name)
{
    if (name != NULL)
        report_add_unfinished(evidence->report, name);
    evidence->report_missing = FALSE;
    /* Any other ending speaks for itself. */
    if (step_exited_with(evidence, 0))
        report_set_defect(evidence->report, "the program left early with status 0%s%s",
                          name != NULL ? ", in " : "", name != NULL ? name : "");
}
