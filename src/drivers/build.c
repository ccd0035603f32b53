#include "drivers/build.h"

#include "base/diag.h"
#include "engine/engine.h"
#include "os/file.h"
#include "store/layout.h"
#include "tree/path.h"
#include "verdict/verdict.h"

gboolean build_is_needed(const Run *run)
{
    gboolean has_build = command_is_set(&run->settings->build.run);
    for (guint i = 0; i < run->plan->suites->len; i++)
        has_build |= plan_suite(run->plan, i)->runner->build != NULL;
    return has_build;
}

Run *build_plan(const RunRequest *request, GError **error)
{
    g_autoptr(Run) run = run_plan(request, error);
    if (run == NULL)
        return NULL;
    if (!build_is_needed(run)) {
        diag_set(error, "there is nothing to build");
        diag_next(error, "write `build: {run: COMMAND}` in " SETTINGS_FILE_NAME);
        return NULL;
    }
    /* These are demanded for the sake of tests. */
    WorkspaceSetting *workspace = &run->settings->workspace;
    workspace->require_clean = workspace->require_pushed = workspace->backup = FALSE;
    workspace->mode = WORKSPACE_OFF;
    return g_steal_pointer(&run);
}

static void remove_earlier_bundles(const char *folder, const char *own)
{
    g_autoptr(GPtrArray) names = layout_list_runs(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *events = g_build_filename(path, BUNDLE_EVENTS, NULL);
        if (g_strcmp0(names->pdata[i], own) < 0 && g_file_test(events, G_FILE_TEST_EXISTS) &&
            !bundle_is_live(path))
            (void)os_remove_tree(path);
    }
}

gboolean build_carry_out(Run *run, const EventSink *viewer, GError **error)
{
    const char *root = run->settings->root;
    g_autofree char *builds = layout_make(root, LAYOUT_BUILDS, error);
    g_autofree char *label = g_strdup_printf("build-%04x", g_random_int_range(0, 0x10000));
    g_autofree char *name = layout_run_name(g_get_real_time(), label);
    g_autofree char *folder = builds != NULL ? g_build_filename(builds, name, NULL) : NULL;
    run->bundle = folder != NULL ? bundle_create(NULL, NULL, folder, error) : NULL;
    if (run->bundle == NULL)
        return FALSE;
    remove_earlier_bundles(builds, name);

    RunResult *result = run->result = run_result_new();
    result->label = g_strdup("build");
    result->root = g_strdup(root);
    result->bundle = g_strdup(path_below(root, folder));
    result->started_at_us = g_get_real_time();
    EngineTask task = {run->settings, run->plan, &run->request->options, run->bundle, viewer,
                       run_replan,    run,       .only_builds = TRUE};
    g_free(engine_run(&task, result));
    (void)bundle_flush(run->bundle, NULL);
    verdict_judge_builds(result, &run->settings->policy);
    return TRUE;
}
