/* coverage.py, started by a sitecustomize module: so it is on before Django loads the project, and
 * in every Python that the tests start. */
#include "base/diag.h"
#include "base/text.h"
#include "embedded/runners/python/proctor_coverage.py.h"
#include "runners/collector.h"
#include "runners/python/python.h"

static const char how_to_install[] = "install it where this project's Python finds it: python3 -m "
                                     "pip install coverage (Debian: python3-coverage)";

static gboolean equip(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    g_autofree char *home = g_build_filename(folder, "startup", NULL);
    g_autofree char *module =
        collector_put_file(home, "sitecustomize.py", embedded_proctor_coverage_py, error);
    if (module == NULL)
        return FALSE;
    g_autofree char *entry = python_search_path_entry(home, job->cwd);
    g_autofree char *path =
        g_strjoin(G_SEARCHPATH_SEPARATOR_S, entry, g_environ_getenv(step->env, "PYTHONPATH"), NULL);
    g_autofree char *own = collector_new_folder(folder);
    g_autofree char *data = g_build_filename(own, ".coverage", NULL);
    step_set_env(step, "PYTHONPATH", path);
    step_set_env(step, "PROCTOR_COVERAGE_FROM", job->cwd);
    /* For pytest-cov or `coverage run`, which take the tracer over if the project uses them. */
    step_set_env(step, "COVERAGE_FILE", data);
    return TRUE;
}

static gboolean gather(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    g_autofree char *note = g_build_filename(folder, "interpreter", NULL);
    g_autofree char *python = text_read_file(note, TEXT_SMALL_FILE_LIMIT, NULL, NULL);
    if (python == NULL) {
        diag_set(error, "coverage.py is not installed for %s, or could not start", job->program[0]);
        return diag_next(error, "%s", how_to_install);
    }
    g_autofree char *script = g_build_filename(folder, "startup", "sitecustomize.py", NULL);
    g_autoptr(Step) step = step_new();
    step_add(step, python, script, report, NULL);
    step_set_env(step, "PROCTOR_COVERAGE_FROM", job->cwd);
    return collector_run(job, step, NULL, error);
}

const Collector python_collector = {
    .next_step = "check `source`, `include` and `omit` in the project's settings for coverage.py",
    .equip = equip,
    .gather = gather,
};
