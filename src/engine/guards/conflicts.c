/* Waits out a suite's `conflicts` and its tool's own lock, and watches for those that come later.
 */
#include "engine/guard.h"

#include "base/diag.h"
#include "engine/waiting.h"
#include "host/conflicts.h"
#include "host/windows_side.h"
#include "os/neighbours.h"
#include "os/wsl.h"

enum {
    PAUSE_US = 100000,
    /* A look reads every process of the machine, so where there are many it is taken less often. */
    REST_PER_LOOK = 20,
    LONGEST_REST_US = 250000,
};

typedef struct {
    Conflicts *conflicts; /* May be NULL. */
    char *project_lock;   /* Likewise. */
    GMutex mutex;
    gint64 next_look_us;
    char *intruder;
    gint reaches_windows;
} Watch;

static char *find_obstacle(gpointer data, const char **is_hopeless G_GNUC_UNUSED)
{
    const Watch *watch = data;
    if (watch->project_lock != NULL && os_neighbour_locks_file(watch->project_lock))
        return g_strconcat("the program that has locked ", watch->project_lock, NULL);
    return watch->conflicts != NULL ? conflicts_find(watch->conflicts) : NULL;
}

static gboolean admit_run(GuardedRun *run G_GNUC_UNUSED, GuardState *state)
{
    state->run = g_new0(gint, 1); /* Whether it has waited in vain, which it does only once. */
    return TRUE;
}

static void leave_run(GuardedRun *run G_GNUC_UNUSED, GuardState *state)
{
    g_free(state->run);
}

static gboolean enter_suite(GuardedSuite *suite, GuardState *state)
{
    const PlannedSuite *planned = suite->planned;
    const GArray *configured = planned->suite->conflicts;
    HostNeeds needs = {0};
    if (planned->runner->needs_of_host != NULL)
        planned->runner->needs_of_host(planned->suite, suite->root, &needs);
    g_autofree char *project_lock = needs.project_lock;
    if (configured == NULL && project_lock == NULL)
        return TRUE;

    Watch *watch = state->suite = g_new0(Watch, 1);
    g_mutex_init(&watch->mutex);
    watch->project_lock = project_lock != NULL ? view_reach(suite->view, project_lock) : NULL;
    g_autoptr(GError) error = NULL;
    watch->conflicts = configured != NULL ? conflicts_new(configured, suite->env, &error) : NULL;
    if (error != NULL) {
        findings_add_error(suite->result->findings, FINDING_NOT_STARTED, error);
        return FALSE;
    }
    gint *has_given_up = state->run;
    gboolean is_clear = waiting_sit_out(&(Wait){
        suite->run, suite->result->findings, suite->result->notes, g_atomic_int_get(has_given_up),
        "close that program, or raise --lock-wait", PAUSE_US, find_obstacle, watch});
    if (!is_clear)
        g_atomic_int_set(has_given_up, TRUE);
    return is_clear;
}

static void look(const GuardedStep *step, Watch *watch, gboolean is_last)
{
    if (watch == NULL || watch->conflicts == NULL || step->purpose != STEP_TESTS)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->mutex);
    gint64 began_us = g_get_monotonic_time();
    if (watch->intruder != NULL || (!is_last && began_us < watch->next_look_us))
        return;
    watch->intruder = conflicts_find(watch->conflicts);
    gint64 now = g_get_monotonic_time();
    watch->next_look_us = now + MIN((now - began_us) * REST_PER_LOOK, LONGEST_REST_US);
}

static gboolean watch_step(GuardedStep *step, GuardState *state)
{
    look(step, state->suite, FALSE);
    return TRUE;
}

static void leave_step(GuardedStep *step, GuardState *state)
{
    Watch *watch = state->suite;
    look(step, watch, TRUE);
    if (watch != NULL && step->reaches_windows)
        g_atomic_int_set(&watch->reaches_windows, TRUE);
}

/* A suite that keeps to Linux needs no sight of Windows. */
static void check_windows_was_seen(GuardedSuite *suite, const Watch *watch)
{
    g_autoptr(GError) error = NULL;
    if (watch->conflicts != NULL && os_is_wsl() &&
        (watch->reaches_windows || conflicts_name_windows_program(watch->conflicts)) &&
        !windows_side_reach(&error))
        findings_add(suite->result->findings, FINDING_UNMEASURED, diag_next_step(error),
                     "its `conflicts` could not be looked for on Windows: %s", error->message);
}

static void leave_suite(GuardedSuite *suite, GuardState *state)
{
    Watch *watch = state->suite;
    if (watch == NULL)
        return;
    if (watch->intruder != NULL)
        findings_add(suite->result->findings, FINDING_CONTENDED,
                     "run again once that has ended; failures of this run may be its doing",
                     "%s was running beside the tests", watch->intruder);
    check_windows_was_seen(suite, watch);
    conflicts_free(watch->conflicts);
    g_mutex_clear(&watch->mutex);
    g_free(watch->project_lock);
    g_free(watch->intruder);
    g_free(watch);
}

const Guard guard_conflicts = {
    .admit_run = admit_run,
    .leave_run = leave_run,
    .enter_suite = enter_suite,
    .leave_suite = leave_suite,
    .watch_step = watch_step,
    .leave_step = leave_step,
};
