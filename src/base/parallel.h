/* parallel.h: spreads a loop over the machine's cores. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <glib.h>

/* Calls `work` once for each index below `count`, in no order, and returns when all are done. A
 * thread is started only for each `worth_a_thread` items, so a short loop costs nothing extra. */
typedef void (*ParallelWork)(guint index, gpointer data);
void parallel_for(guint count, guint worth_a_thread, ParallelWork work, gpointer data);

#endif
