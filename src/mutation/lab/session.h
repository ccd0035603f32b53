/* session.h: one warm host on the woven build, in a confined trial that lasts. Each order finds the
 * files as the first did. All but the close are only for a batch's `work` and `finish`. */
#ifndef MUTATION_LAB_SESSION_H
#define MUTATION_LAB_SESSION_H

#include "mutation/lab.h"
#include "mutation/trial/order.h"

#include <glib.h>

typedef struct Session Session;

typedef struct {
    char **lines;           /* The host's answers, as far as they came. Never NULL. */
    gboolean is_answered;   /* They came to their end. */
    gboolean is_fit;        /* For another order. */
    gboolean has_rewritten; /* It changed a file that was there before; see broom_sweep(). */
    Excess excess;          /* The limit for which it was ended. */
    gint64 idle_us;
    gint64 memory_bytes; /* 0 if it was over too soon to tell. */
} SessionReply;

void session_reply_clear(SessionReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SessionReply, session_reply_clear)

/* Waits until the host is ready. NULL if it never is, and `reply` may say why. A worker that has a
 * session open may start no trial. */
Session *session_open(Lab *lab, guint worker, const Step *host, SessionReply *reply);
/* `order` has no line end. It may take `cpu_us`; the other limits are a trial's. */
SessionReply session_order(Session *session, const char *order, gint64 cpu_us);
void session_close(Session *session); /* Accepts NULL. */

/* What the sessions of one worker may hold together. */
gint64 session_memory_to_use(const Lab *lab);

#endif
