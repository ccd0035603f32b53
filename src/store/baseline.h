/* baseline.h: the cases of the last passed full run, kept for each branch and choice of parameters,
 * so that a later run can tell which are gone. One that cannot be read counts as none. */
#ifndef STORE_BASELINE_H
#define STORE_BASELINE_H

#include "model/result.h"

#include <glib.h>

typedef struct Baseline Baseline;

/* `variant` is any text that tells apart runs which must not be compared. */
Baseline *baseline_load(const char *root, const char *variant);
void baseline_free(Baseline *baseline); /* Accepts NULL. */

typedef struct {
    const char *suite;      /* Its id, or its name if the run does not have it. */
    gboolean suite_is_gone; /* Only a full run can show that. */
    GPtrArray *names;       /* Borrowed from the baseline. */
} Vanished;

/* Vanished, for each suite that has lost cases. Only a suite that reported all of its cases is
 * compared. A case whose name differs only in its arguments is no loss. */
GArray *baseline_compare(Baseline *baseline, const RunResult *run);

/* After baseline_compare(): `run` becomes the baseline if it is full and has passed. */
void baseline_advance(const Baseline *baseline, const RunResult *run);

gboolean baseline_forget_all(const char *root, GError **error);

#endif
