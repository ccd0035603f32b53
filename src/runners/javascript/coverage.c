/* Jest's and Vitest's own collectors, and V8's for Mocha and node:test. */
#include "base/diag.h"
#include "base/regex.h"
#include "embedded/runners/javascript/v8_report.cjs.h"
#include "runners/collector.h"
#include "runners/javascript/javascript.h"
#include "runners/javascript/package.h"

/* The other steps are commands of the suite's script. */
static gboolean starts_the_tool(const Step *step)
{
    return step->data != NULL;
}

/* jest_preload.cjs and vitest_reporter.mjs add a reporter that writes in the folder returned. */
static char *ask_for_lcov(Step *step, const char *folder)
{
    g_autofree char *report = collector_expect_report(step, folder, "lcov.info");
    char *own = g_path_get_dirname(report);
    step_set_env(step, "PROCTOR_LINK_LCOV", own);
    return own;
}

static gboolean equip_jest(RunnerJob *job G_GNUC_UNUSED, Step *step, const char *folder,
                           GError **error G_GNUC_UNUSED)
{
    if (starts_the_tool(step))
        g_free(ask_for_lcov(step, folder));
    return TRUE;
}

static gboolean has_word(const Step *step, const char *pattern)
{
    for (guint i = 0; i < step->argv->len; i++) {
        if (regex_finds(pattern, step->argv->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

static gboolean equip_vitest(RunnerJob *job, Step *step, const char *folder, GError **error)
{
    if (!starts_the_tool(step))
        return TRUE;
    g_autoptr(Json) package = package_read(job->cwd);
    gboolean is_unpacked = !package_sees(job->cwd, ".pnp.cjs");
    gboolean has_v8 = is_unpacked ? package_sees(job->cwd, "node_modules/@vitest/coverage-v8")
                                  : package_depends_on(package, "@vitest/coverage-v8");
    gboolean has_istanbul = package_sees(job->cwd, "node_modules/@vitest/coverage-istanbul") ||
                            package_depends_on(package, "@vitest/coverage-istanbul");
    if (!has_v8 && !has_istanbul) {
        diag_set(error, "Vitest has no coverage provider");
        return diag_next(error, "add one: %s add -D @vitest/coverage-v8",
                         package_manager(job->cwd));
    }
    g_autofree char *own = ask_for_lcov(step, folder);
    if (has_word(step, "^--coverage(\\.enabled)?(=true)?$"))
        return TRUE;
    step_add(step, "--coverage.enabled", NULL);
    step_set_env(step, "PROCTOR_LINK_ONLY_LCOV", "1");
    if (!has_word(step, "^--coverage\\.reportsDirectory"))
        step_add_printf(step, "--coverage.reportsDirectory=%s/vitest", own);
    if (!has_v8 && !has_word(step, "^--coverage\\.provider"))
        step_add(step, "--coverage.provider=istanbul", NULL);
    return TRUE;
}

/* A folder for each step, because c8 empties it first. */
static gboolean equip_v8(RunnerJob *job G_GNUC_UNUSED, Step *step, const char *folder,
                         GError **error G_GNUC_UNUSED)
{
    if (starts_the_tool(step)) {
        g_autofree char *own = collector_new_folder(folder);
        step_set_env(step, "NODE_V8_COVERAGE", own);
    }
    return TRUE;
}

static gboolean gather_v8(RunnerJob *job, const char *folder, const char *report, GError **error)
{
    g_autofree char *script =
        collector_put_file(folder, "v8_report.cjs", embedded_v8_report_cjs, error);
    if (script == NULL)
        return FALSE;
    g_autoptr(Step) step = step_new();
    step_add(step, "node", script, folder, job->root, report, NULL);
    step_set_env(step, "NODE_OPTIONS", NULL);
    step_set_env(step, "NODE_V8_COVERAGE", NULL);
    return collector_run(job, step, NULL, error);
}

const Collector jest_collector = {
    .next_step = "check `collectCoverageFrom` and `coveragePathIgnorePatterns` in Jest's settings",
    .equip = equip_jest,
};

const Collector vitest_collector = {
    .next_step = "check `coverage.include` and `coverage.exclude` in Vitest's settings",
    .equip = equip_vitest,
};

const Collector v8_collector = {
    .next_step = "check that the tests load the project's source, with source maps if it is "
                 "compiled",
    .equip = equip_v8,
    .gather = gather_v8,
};
