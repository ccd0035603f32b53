/* waiting.h: how a run waits for what others have, for as long as --lock-wait allows. */
#ifndef ENGINE_WAITING_H
#define ENGINE_WAITING_H

#include "engine/guard.h"
#include "host/lock.h"

#include <glib.h>

typedef struct {
    GuardedRun *run;
    /* Each gets one finding or note, at most. */
    GPtrArray *findings, *notes;
    gboolean at_once; /* The run has waited for the same in vain before. */
    const char *hint;
    gulong pause_us;
    /* NULL once the way is free, or else what stands in it. May set `*is_hopeless` to the reason
     * why waiting cannot help. */
    char *(*find_obstacle)(gpointer data, const char **is_hopeless);
    gpointer data;
} Wait;

/* Tells the user what it waits for. FALSE means that it gave up, and that the finding is added. */
gboolean waiting_sit_out(const Wait *wait);

/* The same for a lock that was asked for. It needs only the first four fields of `wait`. */
gboolean waiting_for_lock(Wait wait, Lock *lock);

/* Asks for a lock in this run's name. `names` and `suite` may be NULL. */
Lock *waiting_request_lock(const GuardedRun *run, TicketKind kind, char *const *names,
                           const char *key, const char *suite, GError **error);

#endif
