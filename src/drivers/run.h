/* run.h: from what the user asked for to a judged run, with its bundle. */
#ifndef DRIVERS_RUN_H
#define DRIVERS_RUN_H

#include "changes/reuse.h"
#include "drivers/run_filter.h"
#include "drivers/run_history.h"
#include "drivers/run_shard.h"
#include "engine/options.h"
#include "model/event.h"
#include "plan/plan.h"
#include "store/bundle.h"

#include <glib.h>

/* Of `--on slurm`. */
typedef struct {
    guint shard_count;      /* 0: it runs here. */
    char **shard_arguments; /* What follows "proctor run" for each of them. */
    char **sbatch_options;
} ClusterRequest;

/* Borrowed until the run is freed. Text and lists are NULL when not given. */
typedef struct {
    SettingsRequest settings;
    char **words;        /* Lanes, suites and paths. */
    char **after_dashes; /* With words, arguments for the runner; otherwise the command to run. */
    const char *format;  /* Of that command's report. */
    FilterRequest filter;
    gboolean only_failed;
    Shard shard;
    ClusterRequest cluster;
    ReuseRequest reuse;
    RunOptions options;
    const char *bundle_folder;
    char **outputs; /* FORMAT=PATH, known to be well-formed. */
} RunRequest;

typedef struct Run {
    const RunRequest *request;
    Settings *settings;
    Filter *filter;
    Plan *plan;
    RunHistory *history;
    Reuse *reuse;
    RunShard *shard;   /* NULL unless it is one. */
    gint is_cancelled; /* Any thread may set it. The viewer then hears no more. */

    /* Once it has been carried out. */
    Bundle *bundle;
    RunResult *result;
    int interrupted_by;   /* A signal, or 0. */
    struct Run *outdated; /* NULL, or holds what was planned before the build. */
} Run;

/* Reads the settings and makes the plan. Starts no test; an error is bad input. */
Run *run_plan(const RunRequest *request, GError **error);
void run_free(Run *run); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* For EngineTask.replan, with the Run as `data`. */
gboolean run_replan(gpointer data, GError **error);

/* Call in the keeper. `viewer` hears every event. Fails only if no bundle can be made. */
gboolean run_carry_out(Run *run, const EventSink *viewer, GError **error);

/* The two ends of that, for a run whose suites ran elsewhere. The first makes the bundle and the
 * result. The second judges, writes and records it; `empty_hint` is as in RunTerms. */
gboolean run_begin(Run *run, GError **error);
void run_conclude(Run *run, const char *empty_hint, const EventSink *viewer);

/* Afterwards: some of the result could not be shown or kept, so the run cannot stand as passed. */
void run_report_lost(Run *run, const GError *error);

#endif
