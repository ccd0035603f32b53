/* schedule.h: decides which of several items may start now. Knows no process, thread or clock.
 *
 * Items are numbered from 0. Describe them all, then take and finish them until it is done. */
#ifndef PLAN_SCHEDULE_H
#define PLAN_SCHEDULE_H

#include <glib.h>

typedef struct Schedule Schedule;

/* `order` holds each item (guint) once, the most urgent first; NULL is their own order. */
Schedule *schedule_new(guint count, const GArray *order);
void schedule_free(Schedule *schedule); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

/* At most `limit` holders of the claim `name` run at once. */
void schedule_claim(Schedule *schedule, guint item, const char *name, guint limit);
void schedule_wait_for(Schedule *schedule, guint item, guint earlier, gboolean must_succeed);
void schedule_run_alone(Schedule *schedule, guint item);
/* Items that run together weigh at most `capacity`. One that is heavier by itself still runs. */
void schedule_limit_weight(Schedule *schedule, gint64 capacity);
void schedule_weigh(Schedule *schedule, guint item, gint64 weight);

typedef struct {
    guint item;
    gboolean is_doomed; /* It must not start, because `cause` did not succeed. Finish it still. */
    guint cause;
} Turn;

/* FALSE when nothing may start until something finishes. Items that wait for each other in a
 * circle are let go one by one, when nothing else is left. */
gboolean schedule_take(Schedule *schedule, Turn *turn);
void schedule_finish(Schedule *schedule, guint item, gboolean succeeded);
gboolean schedule_may_have_more(const Schedule *schedule);
gboolean schedule_is_done(const Schedule *schedule);

/* Holds a claim for work that is no item. A name that no item claims is always free. */
gboolean schedule_borrow(Schedule *schedule, const char *name);
void schedule_give_back(Schedule *schedule, const char *name);

#endif
