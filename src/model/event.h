/* event.h: what happens during a run, as the terminal and the bundle hear it. Events arrive one at
 * a time, from any thread. What they point to is borrowed for the call. */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "model/result.h"

#include <glib.h>

typedef enum {
    EVENT_RUN_STARTED,    /* `run`, with no results yet, and `planned`. */
    EVENT_REPLANNED,      /* `planned` anew, because the build changed it. No suite has begun. */
    EVENT_ACTIVITY,       /* `text` says what takes time besides suites, such as "building". */
    EVENT_SUITE_STARTED,  /* `suite_id` */
    EVENT_OUTPUT,         /* `suite_id` printed `length` bytes of `text`, not split at lines. */
    EVENT_SUITE_FINISHED, /* `suite_id` and `suite`; also for a suite that never started. */
    EVENT_TICK,           /* About ten a second while the run lasts. */
    EVENT_RUN_FINISHED,   /* `run`, judged. */
} EventKind;

typedef struct {
    EventKind kind;
    const RunResult *run;
    const GPtrArray *planned;  /* The ids of the suites that will be reported. */
    const gint64 *expected_us; /* NULL, or how long each of those took last time. */
    guint jobs;                /* With it: how many can run at once. */
    const char *suite_id;
    const SuiteResult *suite;
    const char *text; /* NULL ends an activity. */
    gsize length;
} Event;

typedef struct {
    void (*handle)(const Event *event, gpointer data);
    gpointer data;
} EventSink;

static inline void event_send(const EventSink *sink, const Event *event)
{
    sink->handle(event, sink->data);
}

#endif
