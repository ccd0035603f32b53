/* partition.h: deals weights into bins so that the fullest is as light as can be found quickly.
 * Whole numbers and a counted search make the answer the same on every machine. */
#ifndef PLAN_PARTITION_H
#define PLAN_PARTITION_H

#include <glib.h>

typedef struct {
    gint64 weight;
    guint bin; /* The answer, from 0. */
} Load;

/* `loads` holds Load. `bins` holds what each of `bin_count` bins has already, and gets the rest
 * added. Returns the weight of the fullest. */
gint64 partition(GArray *loads, gint64 *bins, guint bin_count);

#endif
