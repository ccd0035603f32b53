/* placing.h: carries out one entry of a suite's `files`. */
#ifndef HOST_PLACING_H
#define HOST_PLACING_H

#include "journal/journal.h"
#include "model/placement.h"

#include <glib.h>

typedef struct {
    const Placement *placement;
    char *source; /* Absolute; the target itself for a replacement. */
    char *target; /* Absolute, and claimed by the journal. */
    gboolean stays;
    gboolean for_windows; /* Under WSL, a Windows program reads it. */
} Placing;

gboolean placing_apply(const Placing *placing, Journal *journal, const char *const *env,
                       GPtrArray *notes, GError **error);

#endif
