#include "cli/run_options.h"

#include "base/diag.h"
#include "base/units.h"
#include "cli/run_shards.h"
#include "report/outputs.h"

enum {
    MOST_JOBS = 1024,
    MOST_RETRIES = 100,
};

static RunCall call;
static char *base, *jobs, *timeout, *retries, *repeat, *seed, *lock_wait, *workspace;
static char *shard, *engine, *shards;
static gboolean shuffle;

#define FLAG(name, target, help)                       \
    {                                                  \
        name, 0, 0, G_OPTION_ARG_NONE, &(target), help \
    }
#define TEXT(name, letter, target, value, help)                      \
    {                                                                \
        name, letter, 0, G_OPTION_ARG_STRING, &(target), help, value \
    }
#define LIST(name, letter, target, value, help)                            \
    {                                                                      \
        name, letter, 0, G_OPTION_ARG_STRING_ARRAY, &(target), help, value \
    }

const GOptionEntry run_option_entries[] = {
    LIST("filter", 'f', call.request.filter.filters, "EXPR", "Run the tests that match EXPR"),
    LIST("fixture", 0, call.request.filter.fixtures, "NAME", "Run the tests of one class or group"),
    LIST("category", 0, call.request.filter.categories, "NAME", "Run the tests of a category"),
    LIST("exclude-category", 0, call.request.filter.excluded_categories, "NAME",
         "Leave out the tests of a category"),
    LIST("select", 0, call.request.filter.selections, "NAME",
         "Apply a filter from `selections`; !NAME is its opposite"),
    LIST("exclude-projects", 0, call.request.settings.exclude_projects, "GLOB",
         "Leave out the projects that match GLOB"),
    FLAG("failed", call.request.only_failed, "Run the tests that failed last time"),
    FLAG("changed", call.request.reuse.only_changed,
         "Reuse each suite whose last pass still stands"),
    TEXT("base", 0, base, "REF", "With --changed: choose the suites by the diff from REF"),
    TEXT("shard", 0, shard, "I/N", "Run part I of N, for `proctor merge` to judge"),
    LIST("param", 'p', call.request.settings.params, "NAME=VALUE",
         "Choose a parameter's value, or all of them"),
    TEXT("format", 0, call.request.format, "FORMAT", "The command after -- reports in FORMAT"),

    TEXT("jobs", 'j', jobs, "N", "Run N suites at once (default: one for each processor)"),
    TEXT("timeout", 0, timeout, "TIME", "Give each suite TIME, such as 90s"),
    TEXT("retries", 0, retries, "N", "Try what failed up to N more times"),
    TEXT("repeat", 0, repeat, "N", "Run each suite N times, or until it fails"),
    FLAG("shuffle", shuffle, "Run in a random order"),
    TEXT("seed", 0, seed, "N", "Shuffle as an earlier run did"),
    FLAG("fail-fast", call.request.options.fail_fast, "Start nothing more after a failure"),
    FLAG("no-build", call.request.options.no_build, "Test what is built already"),
    FLAG("coverage", call.request.options.coverage, "Measure which lines the tests reach"),
    TEXT("workspace", 0, workspace, "MODE",
         "Guard the working tree: off, audit, restore, isolate or copy"),
    TEXT("lock-wait", 0, lock_wait, "TIME", "Wait up to TIME for another run (default: 10m)"),
    FLAG("attach", call.request.options.attach, "Give one suite the terminal, with no time limit"),
    FLAG("detach", call.detach, "Print the run's name, and go on in the background"),
    FLAG("watch", call.watch, "Run again what each save affects"),
    TEXT("on", 0, engine, "slurm", "Run as a job array on a cluster, and merge the shards"),
    TEXT("shards", 0, shards, "N", "With --on: divide the run into N jobs"),
    LIST("sbatch", 0, call.request.cluster.sbatch_options, "OPTION",
         "With --on: pass OPTION to sbatch, as in --sbatch=--time=30"),
    FLAG("dry-run", call.dry_run, "Show the commands, and run nothing"),

    TEXT("bundle", 0, call.request.bundle_folder, "DIR", "Keep the evidence in DIR"),
    LIST("report", 0, call.request.outputs, "FORMAT=PATH",
         "Also write the result as junit, ctrf, markdown or html"),
    {0},
};

/* Leaves `*number` as it is if the option was not given. */
static gboolean read_number(const char *option, const char *text, guint least, guint most,
                            guint *number, GError **error)
{
    guint64 value = *number;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL)) {
        diag_set(error, "bad value '%s' for %s", text, option);
        return diag_next(error, "give a whole number from %u to %u", least, most);
    }
    *number = (guint)value;
    return TRUE;
}

static gboolean read_timeout(gint64 *timeout_us, GError **error)
{
    if (timeout == NULL)
        return TRUE;
    if (units_parse_duration(timeout, timeout_us, error) && *timeout_us == 0) {
        diag_set(error, "a time limit cannot be zero");
        diag_next(error, "give a long one, such as 24h, or use --attach");
    }
    return *error == NULL || diag_at(error, "--timeout");
}

static gboolean read_workspace(WorkspaceMode *mode, GError **error)
{
    const char *const *names = WORKSPACE_MODE_NAMES;
    for (int i = 0; workspace != NULL && names[i] != NULL; i++) {
        if (g_ascii_strcasecmp(workspace, names[i]) == 0)
            *mode = (WorkspaceMode)(WORKSPACE_OFF + i);
    }
    if (workspace == NULL || *mode != WORKSPACE_UNSET)
        return TRUE;
    diag_set(error, "bad value '%s' for --workspace", workspace);
    return diag_suggest(error, workspace, names);
}

gboolean run_options_read_jobs(const char *text, RunOptions *options, GError **error)
{
    return read_number("-j", text, 1, MOST_JOBS, &options->jobs, error);
}

gboolean run_options_read_lock_wait(const char *text, RunOptions *options, GError **error)
{
    return units_parse_duration(text != NULL ? text : "10m", &options->lock_wait_us, error) ||
           diag_at(error, "--lock-wait");
}

static gboolean read_reuse(const Invocation *invocation, GError **error)
{
    ReuseRequest *reuse = &call.request.reuse;
    reuse->base = base;
    reuse->inventory.stores_nothing = call.dry_run;
    reuse->explains = invocation->verbose || call.dry_run;
    if (call.watch && (call.detach || call.dry_run || call.request.options.attach ||
                       call.request.bundle_folder != NULL || base != NULL)) {
        diag_set(error,
                 "--watch goes with none of --attach, --base, --bundle, --detach and --dry-run");
        return diag_next(error, "leave out one of them");
    }
    if (base != NULL && !reuse->only_changed) {
        diag_set(error, "--base is an option of --changed");
        return diag_next(error, "write: proctor run --changed --base %s", base);
    }
    reuse->only_changed |= call.watch;
    return TRUE;
}

const RunCall *run_options_read(const Invocation *invocation, GError **error)
{
    RunRequest *request = &call.request;
    RunOptions *options = &request->options;
    request->settings.config_file = invocation->config_file;
    request->words = invocation->words;
    request->after_dashes = invocation->after_dashes;
    options->repeat = 1;
    if (shuffle)
        options->shuffle_seed = (guint32)g_random_int_range(1, 100000);
    guint retry_count = 0;
    if (!run_options_read_jobs(jobs, options, error) ||
        !read_number("--retries", retries, 0, MOST_RETRIES, &retry_count, error) ||
        !read_number("--repeat", repeat, 1, G_MAXINT32, &options->repeat, error) ||
        !read_number("--seed", seed, 1, G_MAXINT32, &options->shuffle_seed, error) ||
        !read_workspace(&options->workspace, error) || !read_timeout(&options->timeout_us, error) ||
        !outputs_check_requests(request->outputs, error))
        return NULL;
    if (!run_options_read_lock_wait(lock_wait, options, error) || !read_reuse(invocation, error))
        return NULL;
    if (!shard_parse(shard, &request->shard, error) ||
        !read_number("--shards", shards, 1, MOST_SHARDS, &request->cluster.shard_count, error) ||
        !run_shards_check(&call, engine, invocation, error))
        return NULL;
    if (call.detach && options->attach) {
        diag_set(error, "--attach needs the terminal, and --detach gives it up");
        diag_next(error, "leave out one of them");
        return NULL;
    }
    options->retries = retries != NULL ? (int)retry_count : -1;
    return &call;
}
