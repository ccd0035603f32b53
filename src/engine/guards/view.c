/* Gives each suite a workspace of its own, in the modes `isolate` and `copy`. */
#include "engine/guard.h"

#include "engine/guards/workspace.h"
#include "workspace/paths.h"
#include "workspace/snapshot.h"
#include "workspace/view.h"

static gboolean is_wanted(const GuardedRun *run)
{
    return run->workspace->mode == WORKSPACE_ISOLATE || run->workspace->mode == WORKSPACE_COPY;
}

static ViewRequest request_for(const GuardedRun *run)
{
    return (ViewRequest){
        .bounds = run->workspace->bounds,
        .bundle = run->bundle_folder,
        .is_copy = run->workspace->mode == WORKSPACE_COPY,
    };
}

static gboolean admit_run(GuardedRun *run, GuardState *state G_GNUC_UNUSED)
{
    if (!is_wanted(run))
        return TRUE;
    view_sweep();
    ViewRequest request = request_for(run);
    g_autoptr(GError) error = NULL;
    g_autoptr(View) trial = request.is_copy ? NULL : view_open(&request, &error);
    if (error != NULL)
        findings_add_error(run->result->findings, FINDING_WORKSPACE_UNPROTECTED, error);
    return error == NULL;
}

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    if (!is_wanted(suite->run))
        return TRUE;
    ViewRequest request = request_for(suite->run);
    request.writable = suite->run->settings->workspace.writable;
    g_autoptr(GError) error = NULL;
    View *view = view_open(&request, &error);
    if (view == NULL) {
        findings_add_error(suite->result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    suite->view = state->suite = view;
    /* A generator's files are only compared, even where they are writable. */
    if (view->writable != NULL) {
        g_autofree char *root = path_moved(request.bounds->root, view->real_top, view->reached);
        patterns_add_all(&view->writable->bounds->exempt, root, suite->planned->suite->regenerates);
    }
    if (request.is_copy) {
        g_free(suite->root);
        suite->root = path_moved(request.bounds->root, view->real_top, view->top);
    }
    return TRUE;
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    const View *view = state->suite;
    if (view != NULL) {
        state->step =
            snapshot_lend_stack(g_strdupv((char **)step->command->env), view->top, view->stack);
        step->command->env = state->step;
        step->command->view = view->os;
    }
    return TRUE;
}

static void leave_step(GuardedStep *step G_GNUC_UNUSED, GuardState *state)
{
    g_strfreev(state->step);
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    g_autoptr(View) view = state->suite;
    if (view == NULL)
        return;
    suite->view = NULL;
    SuiteResult *result = suite->result;
    g_auto(Rescue) rescue = {view->real_top, result->name};
    g_autoptr(GError) error = NULL;
    if (!view_keep_writable(view, &rescue, &error))
        findings_add_error(result->findings, FINDING_EVIDENCE_LOST, error);
    g_autofree char *saved = rescue_describe(&rescue);
    if (saved != NULL)
        g_ptr_array_add(result->notes,
                        g_strconcat("it replaced or deleted writable files; ", saved, NULL));
}

const Guard guard_view = {
    .admit_run = admit_run,
    .enter_suite = enter_suite,
    .leave_suite = leave_suite,
    .enter_step = enter_step,
    .leave_step = leave_step,
};
