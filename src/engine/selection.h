/* selection.h: turns the filters, paths and names asked of a suite into what its runner can do. */
#ifndef ENGINE_SELECTION_H
#define ENGINE_SELECTION_H

#include "engine/suite_run.h"

#include <glib.h>

/* Call first, with the SuiteRun * of each planned suite. Sets their filters, and leaves out those
 * that are not to run, which are then over. */
void selection_admit(const GPtrArray *runs);

/* The cases of one attempt. Zeroed, it is ready. */
typedef struct {
    Selection selection; /* For the runner's `plan`. */
    gboolean is_empty;
    Report *listing;
    GPtrArray *listed; /* The names (borrowed) that the listing has and the filter takes. */
} Chosen;

/* `names` is NULL, or the cases to retry. FALSE means that the reason is recorded. */
gboolean selection_choose(SuiteRun *run, const GPtrArray *names, Chosen *chosen);
/* The names of the chosen cases, each once, listed if need be. NULL after a recorded failure. */
const GPtrArray *selection_names(SuiteRun *run, Chosen *chosen);
void selection_clear(Chosen *chosen);

/* Counts the optional tests that were left out as skipped cases of the suite's result. */
void selection_count_unavailable(SuiteRun *run);

#endif
