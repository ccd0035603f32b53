#include "runners/llvm_cov.h"

#include "base/diag.h"
#include "runners/collector.h"

void llvm_cov_equip(Step *step, const char *folder)
{
    /* Each program adds to one of a few files, so a process for each test costs no disk. */
    g_autofree char *pattern = g_build_filename(folder, "profiles", "%4m.profraw", NULL);
    step_set_env(step, "LLVM_PROFILE_FILE", pattern);
}

gboolean llvm_cov_has_profiles(const char *folder)
{
    g_autoptr(GPtrArray) profiles = collector_find(folder, "profiles/*.profraw");
    return profiles->len > 0;
}

char *llvm_cov_find_tool(const RunnerJob *job, const LlvmTools *tools, const char *name,
                         GError **error)
{
    g_autofree char *variable = g_strdelimit(g_ascii_strup(name, -1), "-", '_');
    g_autofree char *own =
        tools->folder != NULL ? g_build_filename(tools->folder, name, NULL) : NULL;
    g_autofree char *numbered = g_strdup_printf("%s-%u", name, tools->version);
    const char *const choices[] = {runner_job_getenv(job, variable), own, numbered, name};
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        char *found = choices[i] != NULL ? runner_job_find_program(job, choices[i]) : NULL;
        if (found != NULL)
            return found;
    }
    diag_set(error, "%s is not installed", name);
    diag_next(error, "%s", tools->how_to_install);
    return NULL;
}

static gboolean merge_profiles(RunnerJob *job, const LlvmTools *tools, const char *folder,
                               const char *merged, GError **error)
{
    g_autofree char *tool = llvm_cov_find_tool(job, tools, "llvm-profdata", error);
    if (tool == NULL)
        return FALSE;
    g_autofree char *profiles = g_build_filename(folder, "profiles", NULL);
    g_autoptr(Step) step = step_new();
    step_add(step, tool, "merge", "-sparse", "-o", merged, profiles, NULL);
    /* Most often it is of another LLVM than the compiler. */
    return collector_run(job, step, NULL, error) || diag_next(error, "%s", tools->how_to_install);
}

gboolean llvm_cov_export(RunnerJob *job, const LlvmTools *tools, const char *folder,
                         const GPtrArray *programs, const char *report, GError **error)
{
    g_autofree char *merged = g_build_filename(folder, "merged.profdata", NULL);
    g_autofree char *tool = llvm_cov_find_tool(job, tools, "llvm-cov", error);
    if (tool == NULL || !merge_profiles(job, tools, folder, merged, error))
        return FALSE;
    g_autoptr(Step) step = step_new();
    step_add(step, tool, "export", "-format=lcov", "-skip-functions", "-instr-profile", merged,
             NULL);
    for (guint i = 0; i < programs->len; i++)
        step_add_printf(step, "%s%s", i > 0 ? "-object=" : "", (const char *)programs->pdata[i]);
    return collector_run(job, step, report, error);
}
