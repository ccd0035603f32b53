/* engine.h: carries out a plan. It can be called again and again in one keeper. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/options.h"
#include "engine/watcher.h"
#include "model/event.h"
#include "plan/plan.h"
#include "store/bundle.h"

#include <glib.h>
#include <signal.h>

/* The signal of a run that proctor itself ended. No interrupt has this one. */
#define ENGINE_CANCELLED SIGABRT

typedef struct {
    const Settings *settings;
    const Plan *plan;
    const RunOptions *options;
    Bundle *bundle;
    const EventSink *sink;
    /* NULL, or called after `build.run`, which may make what an `each` matches. Says whether it
     * replaced the contents of `settings` and `plan`; the earlier ones must outlast the run. */
    gboolean (*replan)(gpointer data, GError **error);
    gpointer replan_data;
    gboolean only_builds;   /* Builds even what is fresh, and leaves the suites unjudged. */
    gboolean calls_witness; /* Holds each report against the tests in source. */
    /* NULL, or set by any thread to end the run, as if by ENGINE_CANCELLED. */
    const gint *is_cancelled;
    const StepWatcher *watcher; /* May be NULL. */
} EngineTask;

/* Call from the keeper's main thread. Builds, runs and judges the suites into `result`, and sends
 * every event but EVENT_RUN_FINISHED. When it returns, no process that it started is left. Returns
 * NULL, or names like those that a filter asked for in vain, for the caller to free. */
char *engine_run(const EngineTask *task, RunResult *result);

#endif
