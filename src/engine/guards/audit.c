/* Reports what changed in the workspace during the builds, and in the mode `audit` during the
 * suites. New files are a build's purpose, so only the suites can leave litter. */
#include "engine/guard.h"

#include "engine/guards/workspace.h"
#include "workspace/compare.h"
#include "workspace/findings.h"
#include "workspace/fingerprint.h"

#include <string.h>

typedef struct {
    Bounds *bounds;
    Bounds *tools; /* Only the tools' own files: a suite's glob may match sources too. */
    gboolean watches_suites;
    gsize building;   /* See g_once_init_enter(). */
    Survey *survey;   /* NULL while nothing is watched, */
    GError *failure;  /* or if this is why not. */
    gboolean gave_up; /* It is said once. */
} Audit;

static gboolean admit_run(GuardedRun *run, GuardState *state)
{
    const GuardedWorkspace *workspace = run->workspace;
    /* Under `isolate` the user is invited to go on editing. */
    if (workspace->mode == WORKSPACE_OFF || workspace->mode == WORKSPACE_ISOLATE ||
        !workspace->in_git)
        return TRUE;
    Audit *audit = state->run = g_new0(Audit, 1);
    audit->bounds = bounds_copy(workspace->bounds);
    audit->tools = bounds_new(workspace->bounds->top);
    /* A plain command can start any tool. */
    for (const Runner *const *runner = runner_all(); *runner != NULL; runner++) {
        bounds_add_caches(audit->bounds, (*runner)->caches);
        bounds_add_caches(audit->tools, (*runner)->caches);
    }
    return TRUE;
}

static void begin(Audit *audit)
{
    if (!audit->gave_up)
        audit->survey = survey_take(audit->bounds, SURVEY_TO_AUDIT, &audit->failure);
}

/* Where git cannot be used at all, a project that asked for no audit is as good as outside it. */
static gboolean is_excused(const GuardedRun *run, const GError *failure)
{
    return !run->settings->workspace.declared && run->options->workspace == WORKSPACE_UNSET &&
           (g_str_has_prefix(failure->message, "cannot start git: no such") ||
            strstr(failure->message, "dubious ownership") != NULL);
}

static void conclude(GuardedRun *run, Audit *audit)
{
    WorkspaceReport report = {run->result->findings, audit->tools, run->workspace->tentative};
    g_autoptr(Survey) survey = g_steal_pointer(&audit->survey);
    g_autoptr(GError) failure = g_steal_pointer(&audit->failure);
    if (survey != NULL) {
        g_autoptr(GPtrArray) changes = changes_new();
        compare_workspace(survey, changes, &failure);
        report_changed(&report, changes, audit->watches_suites ? "the run" : "the build");
        if (audit->watches_suites)
            report_litter(&report, changes);
    }
    audit->gave_up |= failure != NULL;
    if (failure != NULL && survey == NULL && is_excused(run, failure))
        g_ptr_array_add(run->result->notes,
                        g_strconcat("the workspace was not audited: ", failure->message, NULL));
    else if (failure != NULL)
        report_unaudited(&report, failure);
}

static gboolean enter_step(GuardedStep *step, GuardState *state)
{
    Audit *audit = state->run;
    if (audit != NULL && step->suite == NULL && !audit->watches_suites &&
        g_once_init_enter(&audit->building)) {
        begin(audit);
        g_once_init_leave(&audit->building, 1);
    }
    return TRUE;
}

static gboolean enter_run(GuardedRun *run, GuardState *state)
{
    Audit *audit = state->run;
    if (audit == NULL)
        return TRUE;
    conclude(run, audit);
    audit->watches_suites = run->workspace->mode == WORKSPACE_AUDIT;
    if (audit->watches_suites)
        begin(audit);
    if (audit->survey != NULL)
        run->result->fingerprint = fingerprint_of(audit->survey);
    return TRUE;
}

static void leave_run(GuardedRun *run, GuardState *state)
{
    Audit *audit = state->run;
    if (audit == NULL)
        return;
    conclude(run, audit);
    bounds_free(audit->bounds);
    bounds_free(audit->tools);
    g_free(audit);
}

const Guard guard_audit = {
    .admit_run = admit_run,
    .enter_run = enter_run,
    .leave_run = leave_run,
    .enter_step = enter_step,
};
