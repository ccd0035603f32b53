#include "engine/waiting.h"

#include "base/units.h"
#include "engine/state.h"
#include "tree/path.h"

enum {
    LOCK_PAUSE_US = 4000,
    WORTH_A_NOTE_US = 1000000,
};

static void give_up(const Wait *wait, const char *obstacle, const char *is_hopeless, gint64 waited)
{
    g_autofree char *duration = units_format_duration(waited);
    if (guard_is_interrupted(wait->run))
        findings_add(wait->findings, FINDING_NOT_STARTED, "run it again, to its end",
                     "the run ended while it waited for %s", obstacle);
    else if (is_hopeless != NULL)
        findings_add(wait->findings, FINDING_LOCK_BUSY, is_hopeless, "cannot wait for %s",
                     obstacle);
    else
        findings_add(wait->findings, FINDING_LOCK_BUSY, wait->hint,
                     "gave up after %s of waiting for %s", duration, obstacle);
}

gboolean waiting_sit_out(const Wait *wait)
{
    const char *is_hopeless = NULL;
    g_autofree char *obstacle = wait->find_obstacle(wait->data, &is_hopeless);
    if (obstacle == NULL)
        return TRUE;
    GuardedRun *run = wait->run;
    gint64 began_us = engine_clock(run->engine);
    gint64 limit_us = wait->at_once ? 0 : run->options->lock_wait_us;
    gint64 waited = 0;
    g_autofree char *told = NULL;
    while (obstacle != NULL && is_hopeless == NULL && waited < limit_us &&
           !guard_is_interrupted(run)) {
        if (g_strcmp0(obstacle, told) != 0) {
            g_autofree char *activity = g_strconcat("waiting for ", obstacle, NULL);
            guard_announce(run, activity);
        }
        g_free(told);
        told = obstacle;
        g_usleep(wait->pause_us);
        obstacle = wait->find_obstacle(wait->data, &is_hopeless);
        waited = engine_clock(run->engine) - began_us;
    }
    guard_announce(run, NULL);
    if (obstacle != NULL) {
        give_up(wait, obstacle, is_hopeless, waited);
    } else if (waited >= WORTH_A_NOTE_US) {
        g_autofree char *duration = units_format_duration(waited);
        g_ptr_array_add(wait->notes, g_strdup_printf("waited %s for %s", duration, told));
    }
    return obstacle == NULL;
}

static char *find_holder(gpointer lock, const char **is_hopeless)
{
    const char *obstacle = NULL;
    LockState state = lock_poll(lock, &obstacle);
    if (state == LOCK_DEADLOCKED)
        *is_hopeless = "a run inside that one waits for the run around this one: name the locks of "
                       "a nested run on the outer suite too";
    return state != LOCK_GRANTED ? g_strdup(obstacle) : NULL;
}

gboolean waiting_for_lock(Wait wait, Lock *lock)
{
    wait.hint = "let that run end, or raise --lock-wait; `proctor status` shows the queue";
    wait.pause_us = LOCK_PAUSE_US;
    wait.find_obstacle = find_holder;
    wait.data = lock;
    return waiting_sit_out(&wait);
}

Lock *waiting_request_lock(const GuardedRun *run, TicketKind kind, char *const *names,
                           const char *key, const char *suite, GError **error)
{
    return lock_request(
        &(LockRequest){kind, names, key, run->settings->root, path_name(run->bundle_folder), suite},
        error);
}
