/* job.h: one suite as its runner sees it, and the services that the engine lends the runner. */
#ifndef RUNNERS_JOB_H
#define RUNNERS_JOB_H

#include "model/step.h"
#include "model/suite.h"

#include <glib.h>

typedef struct RunnerJob RunnerJob;

typedef struct {
    gboolean (*build)(RunnerJob *job, const Step *step);
    StepEvidence *(*run)(RunnerJob *job, const Step *step);
    void (*give_up)(RunnerJob *job, StepEvidence *evidence);
    char *(*new_folder)(RunnerJob *job);
    void (*note)(RunnerJob *job, const char *text);
    char *(*reach)(const RunnerJob *job, const char *path); /* May be NULL. */
} RunnerServices;

/* Variables are expanded in all of this. Runners change only the last three fields. */
struct RunnerJob {
    const Suite *suite;
    const char *root;
    const char *real_root;    /* Another than `root` in a copy of the workspace. */
    const char *state_folder; /* The project's .proctor, for what a runner keeps between runs. */
    char *path;               /* Absolute: the suite's `path`, or else its working folder. */
    /* Absolute: its `cwd`; else a runner's `path`, or the folder of it; else the root. */
    char *cwd;
    const char *const *env; /* The whole environment. */
    char **program;         /* The suite's, or the runner's default; NULL for a plain command. */
    char **args;            /* The suite's, then those after "--". Never NULL. */
    char *runsettings;
    guint jobs_asked; /* The value of -j; 0 if it was not given. */
    guint build_jobs; /* 0: as many as the tool likes. */
    gboolean no_build;
    gboolean attached;
    gboolean collects;    /* The runner's collector is on; see collector.h. */
    guint32 shuffle_seed; /* 0 unless --shuffle. */
    const RunnerServices *services;
    /* Shared by the `build` calls of one run. It owns its keys, which are text, and no value. */
    GHashTable *memo;

    guint width; /* Most steps at once; 0 (the default) is as many as there are free job slots. */
    gpointer state; /* Lives from `build` until the suite is over. */
    GDestroyNotify state_free;
};

/* A step that starts with `job->program`. */
Step *runner_job_step(const RunnerJob *job);
/* A step for a `run`, `setup` or `teardown`. Fails if it names a variable that is not set. */
Step *runner_job_command_step(const RunnerJob *job, const Command *command, GError **error);

/* Only in `build`. Runs the step, unless an equal one has run for another suite. FALSE means that
 * it failed, and `build-failed` is recorded. Does nothing under --no-build. */
gboolean runner_job_build(RunnerJob *job, const Step *step);

/* Runs a step that is no test, such as a listing, and waits. The caller looks at the evidence; to
 * end the suite because of it, pass it to runner_job_give_up(), which takes it. */
StepEvidence *runner_job_run(RunnerJob *job, const Step *step);
void runner_job_give_up(RunnerJob *job, StepEvidence *evidence);

/* The usual case of the two above: the step's whole standard output if it exits with 0, or else
 * NULL, with the reason recorded. */
char *runner_job_query(RunnerJob *job, Step *step);

/* A new, empty folder for reports and logs. What is left in it stays in the bundle. */
char *runner_job_new_folder(RunnerJob *job);

/* Something to say aloud about this suite that is no finding. */
void runner_job_note(RunnerJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where proctor itself finds what the suite's steps wrote at `path`, which is absolute. */
char *runner_job_reach(const RunnerJob *job, const char *path);
/* Whether the steps see a private workspace at the real one's path. No other process sees it. */
gboolean runner_job_is_isolated(const RunnerJob *job);

/* NULL when unset. */
const char *runner_job_getenv(const RunnerJob *job, const char *name);
/* The full path of `name` on the suite's PATH, or NULL. */
char *runner_job_find_program(const RunnerJob *job, const char *name);

#endif
