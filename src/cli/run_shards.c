#include "cli/run_shards.h"

#include "base/diag.h"
#include "shards/slurm.h"

static void add_option(GStrvBuilder *words, const char *name, const char *value)
{
    g_autofree char *word = g_strconcat("--", name, value != NULL ? "=" : NULL, value, NULL);
    g_strv_builder_add(words, word);
}

/* The command line again, less what concerns only the run as a whole. */
static char **arguments_for_shards(const Invocation *invocation)
{
    static const char *const own[] = {"on",     "shards", "sbatch",   "bundle",
                                      "report", "detach", "no-build", NULL};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (invocation->config_file != NULL)
        add_option(words, "config", invocation->config_file);
    for (const GOptionEntry *entry = run_option_entries; entry->long_name != NULL; entry++) {
        if (g_strv_contains(own, entry->long_name))
            continue;
        if (entry->arg == G_OPTION_ARG_NONE) {
            if (*(const gboolean *)entry->arg_data)
                add_option(words, entry->long_name, NULL);
        } else if (entry->arg == G_OPTION_ARG_STRING_ARRAY) {
            for (char **value = *(char ***)entry->arg_data; value && *value != NULL; value++)
                add_option(words, entry->long_name, *value);
        } else if (*(char **)entry->arg_data != NULL) {
            add_option(words, entry->long_name, *(char **)entry->arg_data);
        }
    }
    g_strv_builder_addv(words, (const char **)invocation->words);
    if (invocation->after_dashes != NULL) {
        g_strv_builder_add(words, "--");
        g_strv_builder_addv(words, (const char **)invocation->after_dashes);
    }
    return g_strv_builder_end(words);
}

static gboolean check_company(const RunCall *call, const char *option, GError **error)
{
    if (call->request.only_failed) {
        diag_set(error, "--failed goes by this machine's history, so shards would not agree");
        return diag_next(error, "leave out %s, or name the suites", option);
    }
    if (call->watch || call->request.options.attach) {
        diag_set(error, "%s goes with neither --attach nor --watch", option);
        return diag_next(error, "leave out one of them");
    }
    return TRUE;
}

gboolean run_shards_check(RunCall *call, const char *engine, const Invocation *invocation,
                          GError **error)
{
    static const char *const engines[] = {"slurm", NULL};
    ClusterRequest *cluster = &call->request.cluster;
    gboolean is_shard = call->request.shard.count > 0;
    if (engine == NULL) {
        if (cluster->shard_count == 0 && cluster->sbatch_options == NULL)
            return !is_shard || check_company(call, "--shard", error);
        diag_set(error, "--shards and --sbatch are options of --on slurm");
        return diag_next(error, "add that; or, to run one shard here, write --shard I/N");
    }
    if (g_ascii_strcasecmp(engine, engines[0]) != 0) {
        diag_set(error, "bad value '%s' for --on", engine);
        return diag_suggest(error, engine, engines);
    }
    if (cluster->shard_count == 0 || is_shard) {
        diag_set(error, "--on slurm runs all the shards, and needs their number");
        return diag_next(error, "write: proctor run --on slurm --shards 4");
    }
    cluster->shard_arguments = arguments_for_shards(invocation);
    return check_company(call, "--on", error) && (call->dry_run || slurm_check_programs(error));
}
