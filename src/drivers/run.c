#include "drivers/run.h"

#include "base/diag.h"
#include "config/detect.h"
#include "drivers/run_command.h"
#include "drivers/run_coverage.h"
#include "engine/engine.h"
#include "report/outputs.h"
#include "store/layout.h"
#include "tree/git.h"
#include "tree/path.h"
#include "verdict/quarantine.h"
#include "verdict/verdict.h"
#include "witness/lines.h"

static gboolean is_lone_command(const RunRequest *request)
{
    return request->after_dashes != NULL && request->words[0] == NULL;
}

static Settings *settings_for(const RunRequest *request, gboolean before_build, GError **error)
{
    if (is_lone_command(request))
        return run_command_settings(request->after_dashes, request->format, error);
    if (request->format != NULL) {
        diag_set(error, "--format is for a command given after '--'");
        diag_next(error, "for a suite, write `results: {format: ...}` in " SETTINGS_FILE_NAME);
        return NULL;
    }
    SettingsRequest wanted = request->settings;
    wanted.before_build = before_build;
    g_autoptr(Settings) settings = settings_load(&wanted, error);
    if (settings == NULL || !settings_detect(settings, error))
        return NULL;
    return g_steal_pointer(&settings);
}

static gboolean check_lines(const Run *run, GError **error)
{
    g_autoptr(Sources) sources = sources_new(run->settings);
    for (guint i = 0; i < run->plan->suites->len; i++) {
        for (char **path = plan_suite(run->plan, i)->paths; path != NULL && *path != NULL; path++) {
            guint line = 0;
            g_autofree char *file = line_split(*path, &line);
            g_autoptr(GPtrArray) tests = file ? line_tests(sources, file, line, error) : NULL;
            if (file != NULL && tests == NULL)
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean check_plan(const Run *run, GError **error)
{
    guint chosen = 0;
    for (guint i = 0; i < run->plan->suites->len; i++) {
        const PlannedSuite *planned = plan_suite(run->plan, i);
        chosen += planned->chosen;
        if (planned->suite->unready != NULL) {
            g_propagate_error(error, g_error_copy(planned->suite->unready));
            return FALSE;
        }
    }
    if (!run->request->options.attach || chosen <= 1)
        return TRUE;
    diag_set(error, "--attach gives the terminal to one suite, and %u are chosen", chosen);
    return diag_next(error, "name one, as in: proctor run --attach %s",
                     plan_suite(run->plan, 0)->suite->id);
}

static gboolean is_full(const Run *run)
{
    const RunRequest *request = run->request;
    return !run->plan->filtered && !run->plan->is_shard && request->words[0] == NULL &&
           request->after_dashes == NULL && request->settings.exclude_projects == NULL;
}

static gboolean take_shard(Run *run, GError **error)
{
    const RunRequest *request = run->request;
    if (request->shard.count == 0)
        return TRUE;
    ManifestSource source = {.settings = run->settings,
                             .plan = run->plan,
                             .options = &request->options,
                             .is_full = is_full(run),
                             .excludes_projects = request->settings.exclude_projects != NULL,
                             .only_changed = request->reuse.only_changed,
                             .base = request->reuse.base};
    run->shard = run_shard_new(request->shard, source, run->plan, error);
    return run->shard != NULL;
}

static Run *plan_run(const RunRequest *request, gboolean before_build, GError **error)
{
    g_autoptr(Run) run = g_new0(Run, 1);
    run->request = request;
    run->settings = settings_for(request, before_build, error);
    if (run->settings == NULL ||
        !run_filter_compose(&request->filter, run->settings, &run->filter, error))
        return NULL;
    run->history = run_history_new(run->settings, request->only_failed);
    PlanRequest wanted = {
        .words = request->words,
        .runner_args = is_lone_command(request) ? NULL : request->after_dashes,
        .filter = run->filter,
        .only_failed = request->only_failed,
        .shuffle_seed = request->options.shuffle_seed,
        .recall = run_history_recall,
        .recall_data = run->history,
        .one_at_a_time = run_options_jobs(&request->options, run->settings) == 1,
    };
    run->plan = plan_new(run->settings, &wanted, error);
    gboolean is_sound = run->plan != NULL && check_plan(run, error) && check_lines(run, error) &&
                        take_shard(run, error);
    return is_sound ? g_steal_pointer(&run) : NULL;
}

static void add_absolute(GStrvBuilder *paths, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_strv_builder_add(paths, absolute);
}

static char **list_outputs(const Run *run)
{
    const RunRequest *request = run->request;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **output = request->outputs; output != NULL && *output != NULL; output++)
        add_absolute(builder, strchr(*output, '=') + 1);
    if (request->bundle_folder != NULL)
        add_absolute(builder, request->bundle_folder);
    if (run->settings->coverage.out != NULL) {
        g_autofree char *out =
            g_canonicalize_filename(run->settings->coverage.out, run->settings->root);
        g_strv_builder_add(builder, out);
    }
    return g_strv_builder_end(builder);
}

static gboolean build_can_change_plan(const Settings *settings)
{
    gboolean can_change = !settings->declares_suites;
    for (guint i = 0; i < settings->suites->len; i++)
        can_change |= ((const Suite *)settings->suites->pdata[i])->each != NULL;
    return can_change;
}

Run *run_plan(const RunRequest *request, GError **error)
{
    g_autoptr(Run) run = plan_run(request, !request->options.no_build, error);
    if (run == NULL)
        return NULL;
    g_auto(GStrv) outputs = list_outputs(run);
    ReuseRequest wanted = request->reuse;
    wanted.inventory.outputs = outputs;
    run->reuse = reuse_new(run->settings, run->plan, &request->options, &wanted, error);
    /* Even a shard with nothing to run yet must come to the same plan as the others. */
    run->plan->must_build |= run->shard != NULL && build_can_change_plan(run->settings);
    return run->reuse != NULL ? g_steal_pointer(&run) : NULL;
}

void run_free(Run *run)
{
    if (run == NULL)
        return;
    reuse_free(run->reuse);
    run_free(run->outdated);
    run_result_free(run->result);
    bundle_free(run->bundle);
    plan_free(run->plan);
    run_shard_free(run->shard);
    run_history_free(run->history);
    filter_free(run->filter);
    settings_free(run->settings);
    g_free(run);
}

static char *explain_far_bundle(const char *root, const char *folder)
{
    g_autofree char *state = layout_path(root, NULL);
    if (path_below(state, folder) != NULL)
        return g_strdup_printf(".proctor cannot be written here, so %s takes its place", state);
    return g_strdup(".proctor cannot be written here, so the bundle is a temporary folder and no "
                    "history is kept");
}

static RunResult *begin_result(const Run *run)
{
    const Settings *settings = run->settings;
    const char *folder = bundle_folder(run->bundle);
    const char *inside = path_below(settings->root, folder);
    RunResult *result = run_result_new();
    result->label = g_strdup(run->plan->label);
    result->root = g_strdup(settings->root);
    result->bundle = g_strdup(inside != NULL ? inside : folder);
    result->branch = git_current_branch(settings->root);
    result->triage_note = g_strdup(settings->triage_note);
    if (is_lone_command(run->request))
        result->typed = g_strdup(((const Suite *)settings->suites->pdata[0])->typed);
    result->full = is_full(run);
    result->started_at_us = g_get_real_time();
    for (guint i = 0; i < settings->notes->len; i++)
        g_ptr_array_add(result->notes, g_strdup(settings->notes->pdata[i]));
    if (inside == NULL && run->request->bundle_folder == NULL)
        g_ptr_array_add(result->notes, explain_far_bundle(settings->root, folder));
    guint32 seed = run->request->options.shuffle_seed;
    if (seed != 0)
        g_ptr_array_add(result->notes,
                        g_strdup_printf("shuffled; for the same order again, add --seed %u", seed));
    return result;
}

static GPtrArray *planned_suites(const Run *run)
{
    GPtrArray *suites = g_ptr_array_sized_new(run->plan->suites->len);
    for (guint i = 0; i < run->plan->suites->len; i++)
        g_ptr_array_add(suites, (gpointer)plan_suite(run->plan, i)->suite);
    return suites;
}

static void check_quarantine(Run *run)
{
    const Settings *settings = run->settings;
    g_autoptr(GPtrArray) suites = planned_suites(run);
    if (run->result->full)
        quarantine_report_unmatched(settings->quarantine, settings->suites, suites, run->result);
}

static void judge(Run *run, const char *empty_hint)
{
    g_autoptr(GPtrArray) suites = planned_suites(run);
    RunTerms terms = {suites, run->plan->whole_lanes, &run->settings->policy,
                      run->plan->filtered || run->plan->is_shard, empty_hint};
    verdict_judge_run(run->result, &terms);
}

static void merge_coverage(Run *run)
{
    const RunRequest *request = run->request;
    CoverageTerms terms = {run->settings, bundle_folder(run->bundle),
                           .is_narrowed =
                               run->plan->filtered || request->settings.exclude_projects != NULL,
                           .is_shard = run->shard != NULL};
    if (request->options.coverage)
        run_coverage_of_suites(run->result, &terms);
}

static gboolean write_results(Run *run, GError **error)
{
    /* Each is tried whatever became of the others, so that none keeps an earlier verdict. */
    gboolean whole = bundle_flush(run->bundle, error);
    whole &= outputs_write_requests(run->result, run->request->outputs, whole ? error : NULL);
    whole &= run_shard_seal(run->shard, whole ? error : NULL);
    whole &= outputs_write_bundle(run->result, bundle_folder(run->bundle), whole ? error : NULL);
    return whole;
}

static void record_end(Run *run)
{
    bundle_record(run->bundle, &(Event){.kind = EVENT_RUN_FINISHED, .run = run->result});
}

void run_report_lost(Run *run, const GError *error)
{
    findings_add_error(run->result->findings, FINDING_EVIDENCE_LOST, error);
    judge(run, NULL);
    record_end(run);
    write_results(run, NULL);
}

typedef struct {
    Run *run;
    const EventSink *viewer;
} Audience;

static void tell_all(const Event *event, gpointer data)
{
    const Audience *audience = data;
    Run *run = audience->run;
    if (event->kind == EVENT_SUITE_STARTED)
        reuse_begin_suites(run->reuse);
    bundle_record(run->bundle, event);
    if (!g_atomic_int_get(&run->is_cancelled))
        event_send(audience->viewer, event);
}

static gboolean has_same_suites(const Plan *one, const Plan *other)
{
    gboolean same = one->suites->len == other->suites->len;
    for (guint i = 0; same && i < one->suites->len; i++)
        same = g_strcmp0(plan_suite(one, i)->suite->id, plan_suite(other, i)->suite->id) == 0 &&
               g_strcmp0(plan_suite(one, i)->suite->path, plan_suite(other, i)->suite->path) == 0;
    return same;
}

gboolean run_replan(gpointer data, GError **error)
{
    Run *run = data;
    gboolean can_change = build_can_change_plan(run->settings);
    g_autoptr(Run) fresh = can_change ? plan_run(run->request, FALSE, error) : NULL;
    if (fresh == NULL || (has_same_suites(run->plan, fresh->plan) &&
                          run_shard_has_same_plan(run->shard, fresh->shard)))
        return reuse_review(run->reuse);
    Settings settings = *run->settings;
    Plan plan = *run->plan;
    *run->settings = *fresh->settings;
    *run->plan = *fresh->plan;
    *fresh->settings = settings;
    *fresh->plan = plan;
    run_shard_swap_deals(run->shard, fresh->shard);
    run_shard_follow(run->shard);
    run->outdated = g_steal_pointer(&fresh);
    return TRUE;
}

gboolean run_begin(Run *run, GError **error)
{
    const RunRequest *request = run->request;
    run->bundle =
        bundle_create(run->settings->root, run->plan->label, request->bundle_folder, error);
    if (run->bundle == NULL)
        return FALSE;
    run->result = begin_result(run);
    outputs_withdraw_requests(request->outputs);
    return TRUE;
}

void run_conclude(Run *run, const char *empty_hint, const EventSink *viewer)
{
    if (run->shard == NULL)
        run_history_compare(run->history, run->result);
    check_quarantine(run);
    judge(run, empty_hint);
    run_history_look_back(run->history, run->result);

    g_autoptr(GError) failure = NULL;
    record_end(run);
    if (!write_results(run, &failure))
        run_report_lost(run, failure);
    reuse_record(run->reuse, run->result);
    if (!g_atomic_int_get(&run->is_cancelled))
        event_send(viewer, &(Event){.kind = EVENT_RUN_FINISHED, .run = run->result});
    if (bundle_is_nested(run->bundle))
        return;
    run_history_record(run->history, run->result);
    bundle_prune(run->settings->root);
}

gboolean run_carry_out(Run *run, const EventSink *viewer, GError **error)
{
    const RunRequest *request = run->request;
    if (!run_begin(run, error))
        return FALSE;
    run_shard_begin(run->shard, run->settings, bundle_folder(run->bundle), list_outputs(run));

    /* Where nothing runs, nothing can harm the workspace. */
    RunOptions options = request->options;
    if (reuse_covers_all(run->reuse))
        options.workspace = WORKSPACE_OFF;
    Audience audience = {run, viewer};
    EngineTask task = {run->settings,
                       run->plan,
                       &options,
                       run->bundle,
                       &(EventSink){tell_all, &audience},
                       run_replan,
                       run,
                       .calls_witness = TRUE,
                       .is_cancelled = &run->is_cancelled};
    g_autofree char *empty_hint = engine_run(&task, run->result);
    run->interrupted_by = run->result->signal != ENGINE_CANCELLED ? run->result->signal : 0;
    reuse_end_suites(run->reuse, run->result);
    if (bundle_was_removed(run->bundle))
        g_ptr_array_add(run->result->notes,
                        g_strdup("something removed the bundle during the run, so its raw reports "
                                 "may be missing; with git clean, add: -e .proctor"));
    run_shard_end(run->shard, run->settings, run->result);
    if (request->only_failed && run->plan->suites->len == 0)
        empty_hint = g_strdup("no failure is on record for these suites: run without --failed");
    else if (run->shard != NULL && empty_hint == NULL)
        empty_hint = g_strdup("use fewer shards, or let `proctor merge` alone decide");
    merge_coverage(run);
    run_conclude(run, empty_hint, viewer);
    return TRUE;
}
