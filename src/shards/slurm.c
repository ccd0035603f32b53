#include "shards/slurm.h"

#include "base/diag.h"
#include "os/program.h"

#include <string.h>

enum {
    /* Longer than Slurm's own programs keep trying a busy controller. */
    PATIENCE_MS = 5 * 60 * 1000
};

static const struct {
    const char *state;
    SlurmStage stage;
} stages[] = {
    {"PENDING", SLURM_WAITING},  {"CONFIGURING", SLURM_WAITING},   {"COMPLETED", SLURM_ENDED},
    {"FAILED", SLURM_ENDED},     {"NODE_FAIL", SLURM_LOST},        {"BOOT_FAIL", SLURM_LOST},
    {"PREEMPTED", SLURM_LOST},   {"CANCELLED", SLURM_STOPPED},     {"TIMEOUT", SLURM_STOPPED},
    {"DEADLINE", SLURM_STOPPED}, {"OUT_OF_MEMORY", SLURM_STOPPED},
};

gboolean slurm_check_programs(GError **error)
{
    static const char *const programs[] = {"sbatch", "squeue", "scancel"};
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *path = g_find_program_in_path(programs[i]);
        if (path == NULL) {
            diag_set(error, "--on slurm needs %s, which is not on PATH", programs[i]);
            return diag_next(error, "run this on a machine from which jobs can be submitted");
        }
    }
    return TRUE;
}

static void collect(bool is_stderr, const char *bytes, size_t length, void *streams)
{
    g_string_append_len(((GString **)streams)[is_stderr], bytes, (gssize)length);
}

/* Less what would hide jobs from squeue and scancel, make sbatch wait, or let every shard write to
 * a CI job's summary. */
static char **environment(void)
{
    g_auto(GStrv) all = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = all; *entry != NULL; entry++) {
        if (!g_str_has_prefix(*entry, "SQUEUE_") && !g_str_has_prefix(*entry, "SCANCEL_") &&
            !g_str_has_prefix(*entry, "SBATCH_WAIT=") &&
            !g_str_has_prefix(*entry, "SBATCH_ARRAY_INX=") &&
            !g_str_has_prefix(*entry, "GITHUB_STEP_SUMMARY="))
            g_strv_builder_add(kept, *entry);
    }
    return g_strv_builder_end(kept);
}

/* The standard output; NULL unless it exits with 0. */
static char *call(const char *const *argv, const char *input, GError **error)
{
    g_auto(GStrv) env = environment();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    GString *streams[] = {out, complaint};
    OsProgram program = {
        argv,   (const char *const *)env, input, input ? strlen(input) : 0, PATIENCE_MS, collect,
        streams};
    int status = 0;
    int failure = os_program_run(&program, &status);
    if (failure != 0)
        diag_set_errno(error, failure, "cannot run %s", argv[0]);
    else if (status != 0)
        diag_set(error, "%s failed: %s", argv[0],
                 g_strdelimit(g_strstrip(complaint->str), "\n", ' '));
    else
        return g_strdup(out->str);
    return NULL;
}

guint64 slurm_submit(const SlurmArray *array, GError **error)
{
    g_autofree char *name = g_strconcat("--job-name=", array->name, NULL);
    g_autofree char *indexes = g_strconcat("--array=", array->indexes, NULL);
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--output=/dev/null", NULL);
    if (array->options != NULL)
        g_strv_builder_addv(builder, (const char **)array->options);
    /* The last word counts, and these are relied on. A requeued task would reuse its bundle. */
    g_strv_builder_add_many(builder, "--parsable", "--no-requeue", name, indexes, "--chdir", folder,
                            NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *answer = call((const char *const *)argv, array->script, error);
    if (answer == NULL) {
        diag_next(error, "see `sinfo`; give a partition, account or limit with --sbatch");
        return 0;
    }
    /* A site's wrapper may print a greeting first. */
    const char *line = strrchr(g_strchomp(answer), '\n');
    guint64 job = g_ascii_strtoull(line != NULL ? line + 1 : answer, NULL, 10);
    if (job == 0) {
        diag_set(error, "sbatch gave no job id");
        diag_next(error, "look for the job %s with squeue", array->name);
    }
    return job;
}

static void take_state(SlurmTask *task, const char *state, const char *reason)
{
    task->stage = SLURM_RUNNING;
    for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
        if (g_str_equal(state, stages[i].state))
            task->stage = stages[i].stage;
    }
    g_strlcpy(task->state, state, sizeof task->state);
    g_strlcpy(task->reason, g_str_equal(reason, "None") ? "" : reason, sizeof task->reason);
}

gboolean slurm_follow(const char *name, SlurmTask *tasks, guint count, GError **error)
{
    /* By name: asked for by its id, a job that Slurm has forgotten is an error. */
    const char *const argv[] = {"squeue", "--noheader",           "--array",
                                "--all",  "--states=all",         "--name",
                                name,     "--format=%F_%K %T %r", NULL};
    g_autofree char *answer = call(argv, NULL, error);
    if (answer == NULL)
        return FALSE;
    g_autoptr(GHashTable) rows =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 3);
        if (g_strv_length(fields) == 3) {
            char *id = fields[0];
            g_hash_table_replace(rows, id, g_steal_pointer(&fields));
        }
    }
    for (guint i = 0; i < count; i++) {
        if (slurm_task_is_over(&tasks[i]))
            continue;
        g_autofree char *id =
            g_strdup_printf("%" G_GUINT64_FORMAT "_%u", tasks[i].job, tasks[i].number);
        char **row = g_hash_table_lookup(rows, id);
        if (row != NULL)
            take_state(&tasks[i], row[1], row[2]);
        else
            tasks[i] = (SlurmTask){tasks[i].job, tasks[i].number, SLURM_ENDED, "unknown"};
    }
    return TRUE;
}

static gboolean call_scancel(const char *const *options, const SlurmTask *tasks, guint count,
                             GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, g_strdup("scancel"));
    for (; *options != NULL; options++)
        g_ptr_array_add(argv, g_strdup(*options));
    guint first_id = argv->len;
    for (guint i = 0; i < count; i++) {
        g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, tasks[i].job);
        if (!slurm_task_is_over(&tasks[i]) &&
            !g_ptr_array_find_with_equal_func(argv, id, g_str_equal, NULL))
            g_ptr_array_add(argv, g_steal_pointer(&id));
    }
    if (argv->len == first_id)
        return TRUE;
    g_ptr_array_add(argv, NULL);
    g_autofree char *answer = call((const char *const *)argv->pdata, NULL, error);
    g_autofree char *ids = g_strjoinv(" ", (char **)argv->pdata + first_id);
    return answer != NULL || diag_next(error, "end the jobs with: scancel %s", ids);
}

/* A plain scancel signals the tests too, which would then seem to have crashed. */
gboolean slurm_interrupt(const SlurmTask *tasks, guint count)
{
    const char *const waiting[] = {"--quiet", "--state=PENDING", NULL};
    const char *const running[] = {"--quiet", "--state=RUNNING", "--batch", "--signal=TERM", NULL};
    return call_scancel(waiting, tasks, count, NULL) && call_scancel(running, tasks, count, NULL);
}

gboolean slurm_cancel(const SlurmTask *tasks, guint count, GError **error)
{
    return call_scancel((const char *const[]){"--quiet", NULL}, tasks, count, error);
}
