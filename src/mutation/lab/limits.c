/* The limits of a trial and the number of workers, which follow from what the baseline took. */
#include "mutation/lab/state.h"

#include "os/machine.h"

#define MIB(count) ((gint64)(count) << 20)

enum {
    CPU_FACTOR = 5,
    CPU_MARGIN_US = 2000000,
    IDLE_FACTOR = 3,
    IDLE_MARGIN_US = 5000000,
    BUILD_FACTOR = 10,
    BUILD_MARGIN_US = 120000000,
    TASK_FACTOR = 4,
    TASK_MARGIN = 400,
    TASKS_PER_PROCESSOR = 32,
    LEAST_SPARE_MIB = 256,
    MOST_MEMORY_MIB = 1 << 20, /* Where the machine does not tell. */
};

static gint64 cpu_limit(const Lab *lab, gint64 extra_cpu_us)
{
    return CPU_FACTOR * (lab->usual.cpu_us + extra_cpu_us) + CPU_MARGIN_US;
}

TrialLimits lab_limits_for(const Lab *lab, const TrialRequest *request)
{
    TrialLimits limits = lab->limits;
    if (request->weave.lays)
        limits.disk_bytes = 0;
    if (lab->has_baseline || request->weave.lays) {
        limits.cpu_us = request->cpu_limit_us > 0 ? request->cpu_limit_us
                                                  : cpu_limit(lab, request->extra_cpu_us);
        limits.idle_us = IDLE_FACTOR * lab->usual.wall_us + IDLE_MARGIN_US;
        limits.build_cpu_us = BUILD_FACTOR * lab->usual.build_cpu_us + BUILD_MARGIN_US;
        limits.tasks = TASK_FACTOR * lab->usual.tasks + TASK_MARGIN +
                       (gint64)TASKS_PER_PROCESSOR * g_get_num_processors();
    }
    return limits;
}

gint64 lab_cpu_limit(const Lab *lab)
{
    return cpu_limit(lab, 0);
}

const TrialCost *lab_usual(const Lab *lab)
{
    return &lab->usual;
}

gboolean lab_would_allow_more(const Lab *lab, gint64 before_us, gint64 cpu_us)
{
    return 2 * cpu_limit(lab, cpu_us) > 3 * cpu_limit(lab, before_us);
}

void lab_raise_usual(Lab *lab, const TrialCost *cost)
{
    TrialCost *usual = &lab->usual;
    usual->cpu_us = MAX(usual->cpu_us, cost->cpu_us);
    usual->wall_us = MAX(usual->wall_us, cost->wall_us);
    usual->build_cpu_us = MAX(usual->build_cpu_us, cost->build_cpu_us);
    usual->memory_bytes = MAX(usual->memory_bytes, cost->memory_bytes);
    usual->disk_bytes = MAX(usual->disk_bytes, cost->disk_bytes);
    usual->tasks = MAX(usual->tasks, cost->tasks);
}

gint64 lab_memory_to_use(void)
{
    return MIN(os_memory_available(), MIB(MOST_MEMORY_MIB)) / 4 * 3;
}

guint lab_count_workers(const Lab *lab, guint most_trials, gint64 memory)
{
    const LabOptions *options = &lab->options;
    if (options->mode == LAB_IN_PLACE || lab->needs_machine || lab->lock_names->pdata[0] != NULL)
        return 1;
    if (options->jobs > 0)
        return MIN(options->jobs, MAX(most_trials, 1));
    /* Tests that share a port or a server would fail each other, and that would pass for a kill. */
    if (!lab_is_sealed(lab))
        return 1;
    gint64 need = 2 * (lab->usual.memory_bytes + lab->usual.disk_bytes) + MIB(LEAST_SPARE_MIB);
    gint64 count = MIN(MIN(g_get_num_processors(), most_trials), memory / need);
    return (guint)MAX(count, 1);
}

void lab_share_machine(Lab *lab, guint workers, gint64 memory)
{
    const MutateSetting *setting = &lab->options.settings->mutate;
    const TrialCost *usual = &lab->usual;
    gint64 spare = memory / workers - 2 * (usual->memory_bytes + usual->disk_bytes);
    spare = MAX(spare, MIB(LEAST_SPARE_MIB));
    lab->limits = (TrialLimits){
        .memory_bytes = setting->memory_bytes > 0 ? setting->memory_bytes
                                                  : 2 * usual->memory_bytes + spare / 3 * 2,
        .disk_bytes =
            setting->disk_bytes > 0 ? setting->disk_bytes : 2 * usual->disk_bytes + spare / 3,
        .build_memory_bytes = memory,
    };
    lab->inner_jobs = MAX(g_get_num_processors() / workers, 1);
}
