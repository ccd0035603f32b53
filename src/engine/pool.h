/* pool.h: the job slots, each with a thread, and the batches of work that they share.
 *
 * The first batch is the run's suites. An item of it may open a batch of its own, which its slot
 * works through, helped by slots that have nothing else to do. */
#ifndef ENGINE_POOL_H
#define ENGINE_POOL_H

#include "os/scope.h"
#include "plan/schedule.h"

#include <glib.h>

typedef struct {
    guint number; /* From 1. */
    OsScope *scope;
    char *out_folder; /* NULL, or an empty folder that the next suite may use. */
} Slot;

typedef struct {
    Schedule *schedule;
    guint width;       /* Most items at once; 0 is no limit. */
    const char *claim; /* What each helping slot must hold in the first batch's schedule. */
    gboolean (*work)(gpointer data, const Turn *turn, Slot *slot); /* Says if it succeeded. */
    gpointer data;

    guint running; /* The pool's own. */
} Batch;

typedef struct Pool Pool;

/* Threads and processes start only when there is work for them. */
Pool *pool_new(guint size);
void pool_free(Pool *pool);

/* The slot of the thread that opens the first batch. */
Slot *pool_first_slot(Pool *pool);

/* Returns when every item is finished. `own` is the calling thread's slot. */
void pool_work_through(Pool *pool, Batch *batch, Slot *own);

#endif
