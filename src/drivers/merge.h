/* merge.h: one judged run, with its bundle, from the bundles of its shards. */
#ifndef DRIVERS_MERGE_H
#define DRIVERS_MERGE_H

#include "drivers/run.h"

#include <glib.h>

/* The request's words name the bundles, or folders of them. `viewer` hears the end of the run. An
 * error is bad input. */
Run *merge_bundles(const RunRequest *request, const EventSink *viewer, GError **error);

/* For a run that has begun, and starts its shards itself. The first announces it. The second joins
 * the bundles in `folders` (char *, absolute), and concludes it. */
void merge_open(Run *run, const EventSink *viewer);
void merge_conclude(Run *run, const GPtrArray *folders, const EventSink *viewer);

#endif
