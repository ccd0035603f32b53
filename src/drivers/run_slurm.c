#include "drivers/run_slurm.h"

#include "drivers/build.h"
#include "drivers/merge.h"
#include "os/machine.h"
#include "plan/sharing.h"
#include "shards/fleet.h"

#include <stdlib.h>

typedef struct {
    Bundle *bundle;
    const EventSink *viewer;
} Audience;

/* The build has a bundle and a plan of its own. */
static void show_progress(const Event *event, gpointer data)
{
    const Audience *audience = data;
    if (event->kind != EVENT_ACTIVITY && event->kind != EVENT_OUTPUT && event->kind != EVENT_TICK)
        return;
    bundle_record(audience->bundle, event);
    event_send(audience->viewer, event);
}

/* Once, since shards that built in one folder would spoil each other's files. */
static gboolean build_for_all(Run *run, const EventSink *sink)
{
    if (run->request->options.no_build || !build_is_needed(run))
        return TRUE;
    RunResult *result = run->result;
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) build = build_plan(run->request, &error);
    if (build == NULL || !build_carry_out(build, sink, &error)) {
        findings_add_error(result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    findings_absorb(result->findings, build->result->findings);
    result->signal = build->result->signal;
    return build->result->verdict == VERDICT_PASSED;
}

/* FALSE if an earlier suite has one of them. */
static gboolean claim(GHashTable *taken, const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        if (g_hash_table_contains(taken, files->pdata[i]))
            return FALSE;
    }
    for (guint i = 0; i < files->len; i++)
        g_hash_table_add(taken, files->pdata[i]);
    return TRUE;
}

/* NULL, or a suite that on one machine would keep others waiting for the sake of the tree. */
static const Suite *find_tree_user(const Run *run)
{
    const RunOptions *options = &run->request->options;
    WorkspaceMode mode = run_options_workspace(options, run->settings);
    g_autoptr(GPtrArray) files =
        sharing_list_files(run->plan, run->settings->root, options->coverage);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; mode < WORKSPACE_ISOLATE && i < run->plan->suites->len; i++) {
        const Suite *suite = plan_suite(run->plan, i)->suite;
        if (mode == WORKSPACE_RESTORE || suite->regenerates != NULL ||
            sharing_changes_tree(suite, mode) || !claim(taken, files->pdata[i]))
            return suite;
    }
    return NULL;
}

static char **shard_command(const ClusterRequest *cluster)
{
    char *program = os_machine_own_program();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program != NULL ? program : "proctor", "run", "--no-build",
                            NULL);
    free(program);
    g_strv_builder_addv(builder, (const char **)cluster->shard_arguments);
    return g_strv_builder_end(builder);
}

static GPtrArray *run_shards(Run *run, const EventSink *sink)
{
    const ClusterRequest *cluster = &run->request->cluster;
    const Suite *tree_user = cluster->shard_count > 1 ? find_tree_user(run) : NULL;
    if (tree_user != NULL)
        g_ptr_array_add(run->result->notes,
                        g_strdup_printf("the shards took turns, since '%s' changes the folder that "
                                        "they share; with --workspace isolate they need not",
                                        tree_user->id));
    g_auto(GStrv) command = shard_command(cluster);
    return fleet_run(&(FleetOrder){cluster->shard_count, command, cluster->sbatch_options,
                                   tree_user != NULL, run->bundle, sink},
                     run->result);
}

gboolean run_on_slurm(Run *run, const EventSink *viewer, GError **error)
{
    if (!run_begin(run, error))
        return FALSE;
    gint64 began = g_get_monotonic_time();
    merge_open(run, viewer);
    EventSink sink = {show_progress, &(Audience){run->bundle, viewer}};
    g_autoptr(GPtrArray) folders =
        build_for_all(run, &sink) ? run_shards(run, &sink) : g_ptr_array_new();
    run->result->duration_us = MAX(g_get_monotonic_time() - began, 1);
    merge_conclude(run, folders, viewer);
    return TRUE;
}
