/* guard.h: something that stands around a run, a suite or a step, and adds evidence.
 *
 * A guard is one file in guards/ and one row in guard.c. It adds findings and never weighs them.
 * Guards enter in the table's order and leave in the reverse. One that was entered always leaves,
 * also after its own refusal or an interrupt, and only when the processes inside it have ended.
 * Suites and steps run on several threads at once. Every hook is optional. */
#ifndef ENGINE_GUARD_H
#define ENGINE_GUARD_H

#include "engine/options.h"
#include "model/result.h"
#include "model/step.h"
#include "plan/plan.h"
#include "workspace/view.h"

#include <glib.h>

typedef struct Engine Engine;

typedef struct {
    Engine *engine;
    const Settings *settings;
    const Plan *plan;
    const RunOptions *options;
    const char *bundle_folder; /* Absolute. */
    RunResult *result;         /* For findings and notes about the whole run; not under threads. */

    /* May be changed until enter_run returns. */
    char **env;                   /* What every process starts from; see g_environ_setenv(). */
    gboolean one_suite_at_a_time; /* Suites never overlap. */
    struct GuardedWorkspace *workspace; /* See guards/workspace.h. */
} GuardedRun;

typedef struct {
    GuardedRun *run;
    const PlannedSuite *planned;
    SuiteResult *result;    /* For findings and notes; not from a step's hooks. */
    const char *out_folder; /* $PROCTOR_OUT. It and all that steps report is in the bundle. */
    const char *const *env; /* The suite's whole environment. */
    char *root;             /* enter_suite may replace it, to move the suite to another tree. */
    const View *view; /* NULL, or its own workspace: see view_reach() to read what it wrote. */
} GuardedSuite;

typedef enum {
    STEP_BUILDS,
    STEP_SETS_UP, /* Or tears down. */
    STEP_ASKS,    /* A runner's listing or query. */
    STEP_TESTS,
} StepPurpose;

typedef struct {
    GuardedRun *run;
    GuardedSuite *suite; /* NULL for a build, which runs before any suite is entered. */
    const Suite *settings;
    StepPurpose purpose;
    const Step *step;
    OsCommand *command; /* enter_step may add to it. */
    OsScope *scope;
    StepEvidence *evidence;   /* For findings. In leave_step it also has the ending and usage. */
    gboolean reaches_windows; /* Under WSL it starts a Windows program; final in leave_step. */
} GuardedStep;

typedef enum {
    ATTEMPT_FIRST,       /* Of one repetition. */
    ATTEMPT_RETRY_WHOLE, /* It takes the place of those before it. */
    ATTEMPT_RETRY_PART,  /* Only the cases that failed. */
} AttemptKind;

typedef struct {
    GuardedSuite *suite;
    AttemptKind kind;
    const RunnerJob *job; /* With this attempt's environment. */
} GuardedAttempt;

/* One guard's own state, at each level. Each starts as NULL; the matching leave frees it. */
typedef struct {
    gpointer run, suite, attempt, step;
} GuardState;

/* A FALSE return keeps the run, suite or step from starting: the hook adds the finding. */
typedef struct {
    /* Before the builds. Entered guards get leave_run even if enter_run never comes. */
    gboolean (*admit_run)(GuardedRun *run, GuardState *state);
    /* After the builds, before the first suite. */
    gboolean (*enter_run)(GuardedRun *run, GuardState *state);
    /* After the last suite was judged, and before the run is. */
    void (*leave_run)(GuardedRun *run, GuardState *state);

    /* Around setup, every attempt and teardown. In leave_suite the result holds the cases. */
    gboolean (*enter_suite)(GuardedSuite *suite, GuardState *state);
    void (*leave_suite)(GuardedSuite *suite, GuardState *state);

    /* Around all the steps of one attempt at the tests. */
    gboolean (*enter_attempt)(GuardedAttempt *attempt, GuardState *state);
    void (*leave_attempt)(GuardedAttempt *attempt, GuardState *state);

    gboolean (*enter_step)(GuardedStep *step, GuardState *state);
    /* About every 50 ms while the step runs. FALSE ends it, and the hook adds the finding. */
    gboolean (*watch_step)(GuardedStep *step, GuardState *state);
    void (*leave_step)(GuardedStep *step, GuardState *state);
} Guard;

/* All of them, ending in NULL. */
const Guard *const *guard_all(void);

/* A guard that waits asks this often, and gives up when it is true. Any thread. */
gboolean guard_is_interrupted(const GuardedRun *run);
/* Tells the user what takes time, such as "waiting for the lock host". NULL ends it. Any thread. */
void guard_announce(const GuardedRun *run, const char *activity);

#endif
