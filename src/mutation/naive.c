#include "mutation/naive.h"

#include "mutation/solo.h"

enum {
    /* How much longer a forced failure may take, to learn what a rebuild costs. */
    CALIBRATION_US = 60000000,
};

typedef struct {
    Mutant *mutant;
    gboolean spent_cpu;
    gint64 extra_cpu_us; /* What its trial was allowed. */
} Task;

typedef struct {
    Campaign *campaign;
    GArray *tasks;
} Work;

static Trial *try_mutant(Campaign *campaign, guint worker, const Task *task)
{
    return solo_try(campaign, worker, task->mutant,
                    &(TrialRequest){.extra_cpu_us = task->extra_cpu_us}, NULL);
}

static void run_task(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const Work *work = data;
    Task *task = &g_array_index(work->tasks, Task, item);
    task->extra_cpu_us = campaign_extra_cpu(work->campaign, task->mutant->file);
    g_autoptr(Trial) trial = try_mutant(work->campaign, worker, task);
    if (trial_failed_only_on_time(trial)) {
        trial_free(trial);
        trial = try_mutant(work->campaign, worker, task);
    }
    task->spent_cpu = trial->spent_cpu;
    campaign_settle(work->campaign, worker, task->mutant, trial);
}

static void tally(GString *line, gpointer work)
{
    campaign_tally(((const Work *)work)->campaign, line);
}

/* The trap ends the tests as soon as they reach the mutant's place, so it shows what all that comes
 * before costs. */
static void calibrate(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const Work *work = data;
    const Mutant *mutant = g_array_index(work->tasks, Task, item).mutant;
    g_autoptr(GBytes) content = mutant_trap(mutant);
    trial_free(campaign_try(work->campaign, worker, mutant->file, content,
                            &(TrialRequest){.stops_early = TRUE, .extra_cpu_us = CALIBRATION_US}));
}

static gboolean work_through(Campaign *campaign, const char *title, GArray *tasks,
                             void (*work)(Lab *, guint, guint, gpointer), const LabBatch *then)
{
    return lab_each(campaign->lab, &(LabBatch){title, tasks->len, work, tally,
                                               &(Work){campaign, tasks}, .then = then});
}

/* Go compiles as it tests, so a mutant's tests may take far more than the baseline's. A hang stands
 * once its limit is known to have allowed for that. */
static void confirm_hangs(Campaign *campaign, const GArray *tasks)
{
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(Task));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = &g_array_index(tasks, Task, i);
        const MutantFile *file = task->mutant->file;
        if (task->spent_cpu && task->mutant->statement.end != 0 &&
            !g_hash_table_contains(campaign->least_us, file) &&
            g_hash_table_add(seen, (gpointer)file))
            g_array_append_vals(unknown, task, 1);
    }
    work_through(campaign, "timing rebuilds", unknown, calibrate, NULL);
    g_autoptr(GArray) doubtful = g_array_new(FALSE, FALSE, sizeof(Task));
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = &g_array_index(tasks, Task, i);
        if (task->spent_cpu &&
            lab_would_allow_more(campaign->lab, task->extra_cpu_us,
                                 campaign_extra_cpu(campaign, task->mutant->file)))
            g_array_append_vals(doubtful, task, 1);
    }
    work_through(campaign, "confirming hangs", doubtful, run_task, NULL);
}

void naive_try(Campaign *campaign, const GPtrArray *mutants, const LabBatch *then)
{
    g_autoptr(GArray) tasks = g_array_sized_new(FALSE, FALSE, sizeof(Task), mutants->len);
    for (guint i = 0; i < mutants->len; i++)
        g_array_append_vals(tasks, &(Task){mutants->pdata[i]}, 1);
    if (work_through(campaign, "mutants", tasks, run_task, then))
        confirm_hangs(campaign, tasks);
}

void naive_run(Campaign *campaign)
{
    g_autoptr(GPtrArray) pending = campaign_select(campaign, MUTANT_PENDING);
    naive_try(campaign, pending, NULL);
}
