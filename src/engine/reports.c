#include "engine/reports.h"

#include "base/diag.h"
#include "os/disk.h"
#include "results/results.h"
#include "tree/path.h"
#include "workspace/view_glob.h"

#include <errno.h>
#include <stdlib.h>

Freshness *reports_watch(const SuiteRun *run, const Step *step)
{
    if (step->report_need == REPORT_NONE || step->report_from == NULL)
        return NULL;
    g_autofree char *pattern = view_reach_glob(run->guarded.view, step->report_from);
    return freshness_new(pattern);
}

static void read_one(const Step *step, const char *path, gboolean is_one_of_several,
                     StepEvidence *evidence)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = results_read_file(path, step->report_format, &error);
    g_autofree char *name = g_path_get_basename(path);
    const char *defect = report != NULL ? report->defect : error->message;
    if (defect != NULL && is_one_of_several)
        report_set_defect(evidence->report, "%s: %s", name, defect);
    else if (report == NULL)
        report_set_defect(evidence->report, "%s", defect);
    if (report != NULL)
        report_absorb(evidence->report, report);
    evidence->report_count++;
}

static void keep_copies(SuiteRun *run, const GPtrArray *paths, StepEvidence *evidence)
{
    g_autofree char *folder = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_has_prefix(path, run->engine->suites_folder))
            continue;
        if (folder == NULL)
            folder = suite_run_new_folder(run, "reports-");
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *copy = g_build_filename(folder, name, NULL);
        if (g_file_test(copy, G_FILE_TEST_EXISTS)) {
            g_free(copy);
            copy = g_strdup_printf("%s/%u-%s", folder, i + 1, name);
        }
        char *real_path = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? os_real_path(path) : NULL;
        int failure = os_file_clone(real_path != NULL ? real_path : path, copy);
        free(real_path);
        if (failure != 0) {
            g_autoptr(GError) error = NULL;
            diag_set_errno(&error, failure, "cannot keep a copy of %s", name);
            diag_next(&error, "free some space, and run again");
            findings_add_error(evidence->findings, FINDING_EVIDENCE_LOST, error);
            return;
        }
    }
}

static char **shorten_paths(const GPtrArray *paths, const char *root)
{
    char **shown = g_new0(char *, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        const char *inside = path_below(root, paths->pdata[i]);
        shown[i] = g_strdup(inside != NULL ? inside : paths->pdata[i]);
    }
    return shown;
}

static gboolean has_content(const char *path)
{
    OsFileInfo info;
    return os_file_info(path, true, &info) == 0 && info.size > 0;
}

void reports_read(SuiteRun *run, const Step *step, const Freshness *watch, StepEvidence *evidence)
{
    if (step->report_need == REPORT_NONE || evidence->ending == ENDING_NOT_STARTED)
        return;
    g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(g_free);
    if (watch != NULL)
        freshness_sort(watch, fresh, stale);
    gboolean reads_stdout = watch == NULL || (step->report_or_stdout && fresh->len == 0);
    if (reads_stdout && step->stdout_file != NULL && has_content(step->stdout_file))
        g_ptr_array_add(fresh, g_strdup(step->stdout_file));

    for (guint i = 0; i < fresh->len; i++)
        read_one(step, fresh->pdata[i], fresh->len > 1, evidence);
    if (run->job.suite->keep_output)
        keep_copies(run, fresh, evidence);
    evidence->report_missing = fresh->len == 0 && step->report_need == REPORT_REQUIRED;
    if (stale->len > 0) {
        g_autofree char *root = view_reach(run->guarded.view, run->job.root);
        evidence->stale_files = shorten_paths(stale, root);
    }
}
