/* slurm.h: job arrays, through sbatch, squeue and scancel. Accounting may be off, so no sacct. */
#ifndef SHARDS_SLURM_H
#define SHARDS_SLURM_H

#include <glib.h>

typedef enum {
    SLURM_WAITING,
    SLURM_RUNNING,
    SLURM_ENDED,   /* By itself, with any status; or so long ago that Slurm has forgotten it. */
    SLURM_LOST,    /* With its node, or to a job of higher priority. */
    SLURM_STOPPED, /* By a person, or at a limit. */
} SlurmStage;

typedef struct {
    guint64 job;  /* The array's id. */
    guint number; /* Its index in the array. */
    SlurmStage stage;
    char state[32];  /* Slurm's own word, such as NODE_FAIL. */
    char reason[64]; /* Why it waits. */
} SlurmTask;

static inline gboolean slurm_task_is_over(const SlurmTask *task)
{
    return task->stage >= SLURM_ENDED;
}

/* Fails if one of the three programs is missing. */
gboolean slurm_check_programs(GError **error);

typedef struct {
    const char *name;     /* The same for all arrays that are to be followed together. */
    const char *indexes;  /* "1-4", "3" or "1-4%1" */
    const char *script;   /* Runs in the current folder, with this environment. */
    char *const *options; /* NULL, or more options for sbatch. */
} SlurmArray;

/* The job's id, or 0 after an error. */
guint64 slurm_submit(const SlurmArray *array, GError **error);
/* Updates each of `tasks` that is not over. After a failure none has changed. */
gboolean slurm_follow(const char *name, SlurmTask *tasks, guint count, GError **error);
/* Both are for those of `tasks` that are not over. The first withdraws the waiting, and signals the
 * command of each running one; the second has Slurm end all their processes. */
gboolean slurm_interrupt(const SlurmTask *tasks, guint count);
gboolean slurm_cancel(const SlurmTask *tasks, guint count, GError **error);

#endif
