/* stored_runs.h: brings runs back from their bundles. `root` is the current project's folder. */
#ifndef DRIVERS_STORED_RUNS_H
#define DRIVERS_STORED_RUNS_H

#include "report/failures.h"
#include "store/event_log.h"

#include <glib.h>

/* The run in the bundle `folder`, with a verdict even if it has no end: `running` while it is
 * live, and otherwise never a pass. */
StoredRun *stored_runs_open(const char *root, const char *folder, GError **error);

/* Sends its events as they first came, without the suites' output. */
void stored_runs_replay(const StoredRun *stored, const EventSink *sink);

typedef struct {
    StoredRun *stored;
    GArray *failures;    /* The Failure entries that match. */
    GPtrArray *findings; /* Those that match, and tell more than the cases do. */
} PastFailure;

/* The latest run with a failure whose suite or name matches `pattern` (NULL: any); or NULL. */
PastFailure *stored_runs_find_failure(const char *root, const char *pattern);
void past_failure_free(PastFailure *past); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PastFailure, past_failure_free)

/* Adds the runs that `names` (bundles' names or paths, ending in NULL) stand for to the history.
 * Adds none unless all are bundles. `added` counts those that history did not have. */
gboolean stored_runs_import(const char *root, char *const *names, guint *added, GError **error);

#endif
