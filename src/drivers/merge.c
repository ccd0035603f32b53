#include "drivers/merge.h"

#include "base/diag.h"
#include "drivers/run_coverage.h"
#include "engine/excerpts.h"
#include "engine/guards/workspace.h"
#include "os/file.h"
#include "shards/evidence.h"
#include "shards/joining.h"
#include "store/timings.h"
#include "workspace/paths.h"

#include <string.h>

enum {
    /* An archive that is unpacked into a folder of its own puts the bundle two down. */
    DEEPEST_BUNDLE = 3
};

static gboolean holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return path_is_taken(path);
}

static bool collect_name(const char *name, OsFileKind kind, void *names)
{
    if (kind == OS_FILE_FOLDER && name[0] != '.')
        g_ptr_array_add(names, g_strdup(name));
    return true;
}

/* Inside a folder, only shards are looked for: an earlier merge may lie beside them. */
static void find_shards(const char *folder, guint depth, GPtrArray *folders)
{
    if (holds(folder, BUNDLE_RECEIPT) ||
        (holds(folder, BUNDLE_PLAN) && holds(folder, BUNDLE_EVENTS))) {
        g_ptr_array_add(folders, g_strdup(folder));
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (depth < DEEPEST_BUNDLE && !holds(folder, BUNDLE_EVENTS))
        (void)os_folder_list(folder, collect_name, names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *below = g_build_filename(folder, names->pdata[i], NULL);
        find_shards(below, depth + 1, folders);
    }
}

static GPtrArray *find_bundles(const char *root, char *const *words, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (; *words != NULL; words++) {
        guint before = folders->len;
        g_autofree char *path = g_canonicalize_filename(*words, NULL);
        find_shards(path, 0, folders);
        if (folders->len > before)
            continue;
        char *folder = bundle_find(root, *words, NULL);
        if (folder == NULL) {
            diag_set(error,
                     path_is_taken(path) ? "%s is not a bundle, and holds none of a shard"
                                         : "there is no folder or run '%s'",
                     *words);
            diag_next(error, "name the bundle that each shard left, or a folder that holds them");
            return NULL;
        }
        g_ptr_array_add(folders, folder);
    }
    return g_steal_pointer(&folders);
}

/* Making a bundle clears the folder of an earlier one. */
static gboolean check_apart(const char *wanted, const GPtrArray *folders, GError **error)
{
    g_autofree char *absolute = wanted != NULL ? g_canonicalize_filename(wanted, NULL) : NULL;
    g_autofree char *target = absolute != NULL ? path_resolve(absolute) : NULL;
    for (guint i = 0; target != NULL && i < folders->len; i++) {
        g_autofree char *folder = path_resolve(folders->pdata[i]);
        if (path_below(target, folder) == NULL && path_below(folder, target) == NULL)
            continue;
        diag_set(error, "--bundle %s overlaps %s, which is to be merged", wanted, folder);
        return diag_next(error, "give --bundle a folder of its own");
    }
    return TRUE;
}

static const ShardBundle *first_shard(const RollCall *call)
{
    for (guint number = 1; number <= call->manifest->shard_count; number++) {
        if (call->shards[number] != NULL)
            return call->shards[number];
    }
    return NULL;
}

static void copy_text(char **text, const char *from)
{
    g_free(*text);
    *text = g_strdup(from);
}

/* The shards may have run hours apart, or by different clocks, so the run took as long as the
 * slowest. It starts just before the first, as history tells runs apart by their start. */
static void describe_run(const RollCall *call, Run *run)
{
    RunResult *result = run->result;
    g_autoptr(GPtrArray) own_runs = bundle_list(result->root);
    gboolean has_own_clock = result->duration_us > 0;
    for (guint number = 1; number <= call->manifest->shard_count; number++) {
        if (call->shards[number] == NULL)
            continue;
        const RunResult *shard = call->shards[number]->stored->run;
        if (g_ptr_array_find_with_equal_func(own_runs, call->shards[number]->folder, g_str_equal,
                                             NULL))
            run_history_leave_cases_to_shards(run->history);
        result->duration_us = MAX(result->duration_us, shard->duration_us);
        if (!has_own_clock && shard->started_at_us > 0)
            result->started_at_us = MIN(result->started_at_us, shard->started_at_us - 1);
    }
    result->full = call->manifest->is_full;
    const ShardBundle *first = first_shard(call);
    if (first == NULL)
        return;
    copy_text(&result->branch, first->stored->run->branch);
    copy_text(&result->typed, first->stored->run->typed);
    copy_text(&result->triage_note, first->stored->run->triage_note);
}

static gboolean is_checkout_of(const char *root, const Receipt *receipt)
{
    g_autofree char *tree = tree_state_of_commit(root, receipt->tree->commit);
    return tree != NULL || strcmp(root, receipt->root) == 0;
}

static Settings *load_local_settings(const Run *run, GError **error)
{
    SettingsRequest wanted = run->request->settings;
    wanted.before_build = TRUE;
    return settings_load(&wanted, error);
}

static void compare_uncommitted(const RollCall *call, Run *run, const Receipt *receipt)
{
    /* The edit that kept the shards from starting may be in the configuration. */
    g_autoptr(Settings) local = load_local_settings(run, NULL);
    g_autoptr(TreeState) here =
        tree_state_take(local != NULL ? local : run->settings, (char *[]){NULL});
    g_hash_table_add(call->written, TIMINGS_FILE_NAME);
    gboolean was_tested_here =
        strcmp(run->result->root, receipt->root) == 0 && !workspace_is_in_ci();
    g_autofree char *edits =
        tree_state_edits_since(here, receipt->tree, call->written, was_tested_here);
    if (edits != NULL)
        findings_add(run->result->findings, FINDING_SHARD_MISMATCH,
                     "run the shards again; or, to judge what they tested, merge outside the "
                     "checkout",
                     "the shards tested other files than are here: %s", edits);
}

/* Shards that could not start leave an earlier run's bundles in place, which must not pass for this
 * commit's. Those that this run started (`are_own`) cannot be such. Source is quoted only from the
 * commit that was tested. */
static void compare_with_checkout(const RollCall *call, Run *run, gboolean are_own)
{
    RunResult *result = run->result;
    const ShardBundle *first = first_shard(call);
    if (first == NULL)
        return;
    const TreeState *tested = first->receipt->tree;
    g_autofree char *head = tree_state_of_commit(result->root, "HEAD");
    if (g_strcmp0(head, tested->tree) == 0) {
        if (!are_own && (head != NULL || strcmp(result->root, first->receipt->root) == 0))
            compare_uncommitted(call, run, first->receipt);
        for (guint i = 0; i < result->suites->len; i++) {
            if (plan_suite(call->manifest->plan, i)->suite->keep_output)
                excerpts_collect(result->suites->pdata[i], result->root, NULL);
        }
    } else if (!are_own && head != NULL && tested->commit != NULL &&
               is_checkout_of(result->root, first->receipt)) {
        findings_add(
            result->findings, FINDING_SHARD_MISMATCH,
            "run the shards again; or, to judge that commit, check it out or merge outside "
            "the checkout",
            "the shards tested commit %.10s, and other files are checked out here", tested->commit);
    }
}

/* Where reports are written is for the settings here to say, and never for a bundle. */
static void join_coverage(const RollCall *call, Run *run)
{
    const Manifest *manifest = call->manifest;
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) local = load_local_settings(run, &error);
    if (local != NULL)
        manifest->settings->coverage.out = g_steal_pointer(&local->coverage.out);
    else
        g_ptr_array_add(run->result->notes,
                        g_strconcat("coverage is only in the bundle: ", error->message, NULL));
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (guint number = 1; number <= manifest->shard_count; number++) {
        const ShardBundle *shard = call->shards[number];
        if (shard != NULL && shard->is_whole && shard->stored->run->coverage.is_measured)
            g_ptr_array_add(folders, shard->folder);
    }
    CoverageTerms terms = {manifest->settings, bundle_folder(run->bundle),
                           .is_narrowed = manifest->plan->filtered || manifest->excludes_projects,
                           .lacks_suites = manifest->lacks_covered_suites};
    run_coverage_of_bundles(run->result, &terms, (const char *const *)folders->pdata, folders->len);
}

static void record_plan(Run *run, const Plan *plan, EventKind kind)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_sized_new(plan->suites->len);
    for (guint i = 0; i < plan->suites->len; i++)
        g_ptr_array_add(ids, plan_suite(plan, i)->suite->id);
    bundle_record(run->bundle, &(Event){kind, run->result, ids});
}

static void join_and_conclude(Run *run, const GPtrArray *folders, EventKind opening,
                              const EventSink *viewer)
{
    RunResult *result = run->result;
    g_autoptr(RollCall) call = roll_call_take(folders, result->root, result->findings);
    /* Whoever interrupted the run need not hear what that did to each shard. */
    for (guint i = result->findings->len; result->signal != 0 && i-- > 0;) {
        if (((const Finding *)result->findings->pdata[i])->code == FINDING_SHARD_MISMATCH)
            g_ptr_array_remove_index(result->findings, i);
    }
    Manifest *manifest = call->manifest;
    run_history_free(run->history);
    run->history = run_history_new(manifest->settings, FALSE);
    describe_run(call, run);
    record_plan(run, manifest->plan, opening);

    g_autoptr(GError) failure = NULL;
    if (!evidence_gather(call, run->bundle, &failure))
        findings_add_error(result->findings, FINDING_EVIDENCE_LOST, failure);
    joining_join(call, result);
    compare_with_checkout(call, run, opening == EVENT_REPLANNED);
    if (manifest->with_coverage)
        join_coverage(call, run);

    g_clear_pointer(&run->reuse, reuse_free);
    plan_free(run->plan);
    settings_free(run->settings);
    run->plan = g_steal_pointer(&manifest->plan);
    run->settings = g_steal_pointer(&manifest->settings);
    run_conclude(run, NULL, viewer);
}

void merge_open(Run *run, const EventSink *viewer)
{
    record_plan(run, run->plan, EVENT_RUN_STARTED);
    event_send(viewer, &(Event){.kind = EVENT_RUN_STARTED, .run = run->result});
}

void merge_conclude(Run *run, const GPtrArray *folders, const EventSink *viewer)
{
    join_and_conclude(run, folders, EVENT_REPLANNED, viewer);
}

Run *merge_bundles(const RunRequest *request, const EventSink *viewer, GError **error)
{
    g_autofree char *root = settings_find_root(request->settings.config_file);
    g_autoptr(GPtrArray) folders = find_bundles(root, request->words, error);
    if (folders == NULL || !check_apart(request->bundle_folder, folders, error))
        return NULL;
    g_autoptr(Run) run = g_new0(Run, 1);
    run->request = request;
    run->settings = settings_new(root);
    run->plan = plan_new_empty();
    run->plan->label = g_strdup("merged");
    if (!run_begin(run, error))
        return NULL;
    join_and_conclude(run, folders, EVENT_RUN_STARTED, viewer);
    return g_steal_pointer(&run);
}
