/* Finds the workspace, checks what is demanded of it, and keeps git's hook variables from tests. */
#include "engine/guards/workspace.h"

#include "base/diag.h"
#include "engine/guard.h"
#include "model/metric.h"
#include "model/placement.h"
#include "plan/sharing.h"
#include "tree/git.h"
#include "workspace/paths.h"
#include "workspace/preconditions.h"
#include "workspace/snapshot.h"

#include <string.h>

enum {
    MOST_FAULTS_LISTED = 50,
};

/* A report or log that a suite declares is no litter. Variables in it could stand for anything. */
static void exempt_output(Bounds *bounds, const Suite *suite, const char *cwd, const char *path)
{
    if (path == NULL || strcmp(path, "stdout") == 0)
        return;
    const char *folder = sharing_folder_of(suite, cwd, &path);
    if (path[0] == '$')
        return;
    g_autoptr(GRegex) variable =
        strchr(path, '$') != NULL ? g_regex_new("\\$(\\w+|\\{\\w+\\})", 0, 0, NULL) : NULL;
    g_autofree char *pattern = variable != NULL
                                   ? g_regex_replace_literal(variable, path, -1, 0, "*", 0, NULL)
                                   : g_strdup(path);
    g_autofree char *base = g_canonicalize_filename(folder, bounds->root);
    patterns_add(glob_has_wildcard(pattern) ? &bounds->caches : &bounds->exempt, base, pattern);
}

Bounds *workspace_bounds_for(const Settings *settings, const char *bundle, gboolean *in_git)
{
    g_autofree char *top = bounds_find_top(settings->root, in_git);
    Bounds *bounds = bounds_new(top);
    bounds->root = path_resolve(settings->root);
    bounds->exclusions.markers = g_strdupv(settings->exclusions.markers);
    patterns_add_all(&bounds->exempt, bounds->root, settings->workspace.writable);
    if (bundle != NULL && strstr(bundle, "/.proctor/") == NULL)
        patterns_add_path(&bounds->exempt, bundle);
    const Runner *last = NULL;
    for (guint i = 0; i < settings->suites->len; i++) {
        const Suite *suite = settings->suites->pdata[i];
        const Runner *runner = runner_find(suite->runner, NULL);
        if (runner != NULL && runner != last)
            bounds_add_caches(bounds, runner->caches);
        last = runner;
        exempt_output(bounds, suite, suite->cwd, suite->results.from);
        exempt_output(bounds, suite, suite->cwd, suite->log);
        exempt_output(bounds, suite, suite->cwd, suite->coverage.from);
        if (suite->metrics != NULL)
            exempt_output(bounds, suite, suite->cwd, suite->metrics->from);
        for (guint n = 0; suite->files != NULL && n < suite->files->len; n++) {
            const Placement *placement = &g_array_index(suite->files, Placement, n);
            exempt_output(bounds, suite, NULL, placement->keep ? placement->to : NULL);
        }
    }
    return bounds;
}

gboolean workspace_check_bounded(const Settings *settings, gboolean in_git, GError **error)
{
    if (in_git || settings->file != NULL)
        return TRUE;
    diag_set(error, "there is no workspace here: git tracks nothing, and there is no proctor.yaml");
    diag_at(error, "%s", settings->root);
    return diag_next(error, "run `git init` or `proctor init` at the top of the project");
}

gboolean workspace_is_in_ci(void)
{
    const char *value = g_getenv("CI");
    return value != NULL && *value != '\0' && strcmp(value, "0") != 0 &&
           g_ascii_strcasecmp(value, "false") != 0;
}

static GuardedWorkspace *workspace_new(const GuardedRun *run)
{
    const WorkspaceSetting *setting = &run->settings->workspace;
    GuardedWorkspace *workspace = g_new0(GuardedWorkspace, 1);
    workspace->bounds = workspace_bounds_for(run->settings, run->bundle_folder, &workspace->in_git);
    workspace->stack = snapshot_stack_of(workspace->bounds->top);
    workspace->tentative = !setting->declared && !workspace_is_in_ci();
    workspace->mode = run_options_workspace(run->options, run->settings);
    if (workspace->mode == WORKSPACE_UNSET || workspace->mode == WORKSPACE_AUDIT)
        workspace->mode = workspace->in_git ? WORKSPACE_AUDIT : WORKSPACE_OFF;
    return workspace;
}

static void mention_left_over(GuardedRun *run)
{
    g_autofree char *stack = NULL;
    g_autoptr(GPtrArray) folders =
        snapshot_list_nearest(run->workspace->bounds->root, SNAPSHOT_OF_RUN, &stack);
    for (guint i = folders->len; i-- > 0;) {
        if (snapshot_is_in_use(folders->pdata[i]))
            continue;
        g_autofree char *when = snapshot_describe_time(folders->pdata[i]);
        g_ptr_array_add(
            run->result->notes,
            g_strdup_printf("a run of %s left the workspace unrestored; `proctor recover "
                            "--dry-run` shows what `proctor recover` would undo",
                            when));
        return;
    }
}

typedef gboolean (*Precondition)(const Survey *survey, GPtrArray *faults, GError **error);

static gboolean demand(GuardedRun *run, const Survey *survey, Precondition check, const char *key,
                       const char *hint, GError **error)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    if (!check(survey, faults, error))
        return FALSE;
    if (faults->len == 0)
        return TRUE;
    g_autofree char *more = g_strdup_printf(", and %u more", faults->len - 1);
    Finding *finding =
        findings_add(run->result->findings, FINDING_DIRTY_WORKSPACE, hint, "`%s` is set, but %s%s",
                     key, (const char *)faults->pdata[0], faults->len > 1 ? more : "");
    g_ptr_array_set_size(faults, (gint)MIN(faults->len, MOST_FAULTS_LISTED));
    g_ptr_array_add(faults, NULL);
    if (faults->pdata[1] != NULL)
        finding->detail = g_strjoinv("\n", (char **)faults->pdata);
    return TRUE;
}

static gboolean check_demands(GuardedRun *run, GError **error)
{
    const WorkspaceSetting *setting = &run->settings->workspace;
    if (!setting->require_clean && !setting->require_pushed)
        return TRUE;
    g_autoptr(Survey) survey = survey_take(run->workspace->bounds, SURVEY_TO_AUDIT, error);
    if (survey == NULL)
        return FALSE;
    if (survey->repositories->len == 0) {
        diag_set(error, "nothing here is committed or pushed: there is no git repository");
        return diag_next(error,
                         "put the project in git, or drop `require-clean` and `require-pushed`");
    }
    return (!setting->require_clean || demand(run, survey, precondition_clean, "require-clean",
                                              "commit or stash the changes", error)) &&
           (!setting->require_pushed ||
            demand(run, survey, precondition_pushed, "require-pushed", "push first", error));
}

static gboolean back_up(GuardedRun *run, GError **error)
{
    guard_announce(run, "backing up the workspace");
    g_autofree char *copy = precondition_back_up(run->workspace->bounds, error);
    guard_announce(run, NULL);
    if (copy != NULL)
        g_ptr_array_add(run->result->notes,
                        g_strconcat("the workspace is backed up in ", copy, NULL));
    return copy != NULL;
}

static gboolean admit_run(GuardedRun *run, GuardState *state G_GNUC_UNUSED)
{
    run->env = git_strip_hook_variables(run->env);
    run->workspace = workspace_new(run);
    mention_left_over(run);
    g_autoptr(GError) error = NULL;
    if (run->workspace->mode < WORKSPACE_RESTORE ||
        workspace_check_bounded(run->settings, run->workspace->in_git, &error))
        return TRUE;
    findings_add_error(run->result->findings, FINDING_WORKSPACE_UNPROTECTED, error);
    return FALSE;
}

static gboolean meet_preconditions(GuardedRun *run, GuardState *state G_GNUC_UNUSED)
{
    GPtrArray *findings = run->result->findings;
    g_autoptr(GError) error = NULL;
    if (!check_demands(run, &error))
        findings_add_error(findings, FINDING_DIRTY_WORKSPACE, error);
    if (findings_contain(findings, FINDING_DIRTY_WORKSPACE))
        return FALSE;
    if (!run->settings->workspace.backup || back_up(run, &error))
        return TRUE;
    findings_add_error(findings, FINDING_WORKSPACE_UNPROTECTED, error);
    return FALSE;
}

static void leave_run(GuardedRun *run, GuardState *state G_GNUC_UNUSED)
{
    bounds_free(run->workspace->bounds);
    g_free(run->workspace->stack);
    g_clear_pointer(&run->workspace, g_free);
}

const Guard guard_workspace = {.admit_run = admit_run, .leave_run = leave_run};
/* Comes after guard_restore, which waits until another run has put the tree back. */
const Guard guard_preconditions = {.admit_run = meet_preconditions};
