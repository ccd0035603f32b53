/* suite_run.h: one suite while it is built and run: its environment, its folders in the bundle,
 * and the job that its runner sees. */
#ifndef ENGINE_SUITE_RUN_H
#define ENGINE_SUITE_RUN_H

#include "engine/state.h"

#include <glib.h>

typedef struct {
    RunnerJob job; /* First, so that the services find the rest. */
    Engine *engine;
    const PlannedSuite *planned;
    SuiteResult *result;
    SuiteResult *attempt;          /* Where findings go now: `result`, or an attempt's own. */
    Filter *filter;                /* All that narrows it; NULL if nothing does. */
    char *const *paths;            /* The plan's, unless `filter` has taken their place. */
    Filter *unavailable;           /* NULL, or the optional tests that are left out. */
    gboolean is_needed;            /* By a suite that runs. */
    gboolean is_named_from_source; /* `filter` holds the names that source gave. */
    gboolean is_over;              /* Left out, or its build failed. */

    char *private_folder; /* With `keep-output: false`: takes the bundle's place for its files. */

    /* From open to close. */
    Slot *slot;
    GuardedSuite guarded;
    GuardStack guards; /* No state while it builds. */
    char **env;
    char *out_folder;
    char *folder; /* Its own in the bundle; made when first needed. */
    char *results_path;
    char *log_file;
    GPtrArray *log_patterns;
    struct Collection *collection; /* NULL unless its coverage is wanted; see collection.h. */
    gboolean has_folder;
    guint folders_made;

    guint retries;
    gint64 limit_us;    /* 0: none. */
    gint64 deadline_us; /* On the engine's clock. */
} SuiteRun;

SuiteRun *suite_run_new(Engine *engine, const PlannedSuite *planned,
                        const RunnerServices *services);
/* One SuiteRun * for each suite of the engine's plan. */
GPtrArray *suite_runs_new(Engine *engine, const RunnerServices *services);
/* Frees `result` too, unless it was taken. */
void suite_run_free(SuiteRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteRun, suite_run_free)

/* Close follows whatever this returns. FALSE means that the reason is recorded. */
gboolean suite_run_open(SuiteRun *run, Slot *slot);
/* Makes the environment and the job anew: for another attempt, or because the root has moved. */
gboolean suite_run_prepare(SuiteRun *run);
/* Moves what the suite left in $PROCTOR_OUT into its own folder. */
void suite_run_close(SuiteRun *run);

/* Starts the clock for a stretch of work that the suite's time limit covers. */
void suite_run_start_clock(SuiteRun *run);
gboolean suite_run_is_late(SuiteRun *run);

/* A new folder in the suite's own, whose name starts with `prefix`. Any thread. */
char *suite_run_new_folder(SuiteRun *run, const char *prefix);
/* Says each text once. Any thread. */
void suite_run_note(SuiteRun *run, const char *text);
/* Records that the suite cannot start or go on. Takes `error`; NULL means that it is recorded. */
gboolean suite_run_give_up(SuiteRun *run, GError *error);

#endif
