#include "runners/collector.h"

#include "base/diag.h"
#include "base/glob.h"
#include "runners/link_request.h"
#include "tree/find.h"
#include "tree/path.h"

char *collector_new_folder(const char *folder)
{
    static gint serial;
    char *made = g_strdup_printf("%s/step-%d", folder, g_atomic_int_add(&serial, 1) + 1);
    /* A failure shows when the first file is written there. */
    g_mkdir_with_parents(made, 0777);
    return made;
}

char *collector_expect_report(Step *step, const char *folder, const char *name)
{
    g_autofree char *own = collector_new_folder(folder);
    char *path = g_build_filename(own, name, NULL);
    step->coverage_from = glob_escape(path);
    return path;
}

GPtrArray *collector_find(const char *folder, const char *pattern)
{
    GPtrArray *paths = tree_find(folder, pattern);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *relative = paths->pdata[i];
        paths->pdata[i] = g_build_filename(folder, relative, NULL);
    }
    return paths;
}

char *collector_put_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_mkdir_with_parents(folder, 0777);
    return link_write_file(folder, name, text, error) ? g_build_filename(folder, name, NULL) : NULL;
}

gboolean collector_run(RunnerJob *job, Step *step, const char *output, GError **error)
{
    step->label = g_strdup("coverage");
    step->stdout_file = g_strdup(output);
    step->quiet_stdout = output != NULL;
    g_autoptr(StepEvidence) evidence = runner_job_run(job, step);
    if (step_exited_with(evidence, 0))
        return TRUE;
    if (evidence->why_not_started != NULL)
        return diag_set(error, "cannot start %s", evidence->why_not_started);
    const char *tail = evidence->log_tail;
    return diag_set(error, "%s %s%s%s", path_name(step->argv->pdata[0]),
                    evidence->ending == ENDING_TIMED_OUT ? "ran out of time"
                                                         : "could not make the report",
                    tail != NULL ? "\n" : "", tail != NULL ? tail : "");
}
