/* state.h: what the parts of the engine share during one run. Any thread may call these. */
#ifndef ENGINE_STATE_H
#define ENGINE_STATE_H

#include "engine/guard.h"
#include "engine/pool.h"
#include "engine/secrets.h"
#include "engine/watcher.h"
#include "model/event.h"
#include "store/bundle.h"

#include <glib.h>

/* The guards that were entered at one level, and the state of each. */
typedef struct {
    GuardState *states;
    guint entered;
} GuardStack;

struct Engine {
    GuardedRun run;
    GuardStack guards;
    Bundle *bundle; /* NULL in a dry run. */
    char *state_folder;
    char *suites_folder; /* In the bundle. */
    guint jobs;
    gint64 memory_room; /* What was free when the suites began, less a reserve. */
    Pool *pool;
    Secrets *secrets;
    struct Sources *sources; /* See witness/sources.h. */
    GArray *build_servers;   /* OsProcessPattern */
    GHashTable *builds;      /* From each build that was run to whether it succeeded. */

    GMutex lock; /* For the sink, the clock, and results that several steps add to. */
    const EventSink *sink;
    gint64 origin_us;    /* Moves on by the length of each pause. */
    gint64 paused_at_us; /* 0 while the clock runs. */
    gint interrupts;
    gint failed_fast;
    gboolean calls_witness;
    const StepWatcher *watcher; /* May be NULL. */
};

void engine_init(Engine *engine, const Settings *settings, const Plan *plan,
                 const RunOptions *options, const char *bundle_folder);
void engine_clear(Engine *engine);

void engine_send(Engine *engine, const Event *event);

/* Microseconds since the run began, less the time that it was suspended. */
gint64 engine_clock(Engine *engine);
void engine_set_paused(Engine *engine, gboolean paused);
gboolean engine_is_paused(Engine *engine);

static inline int engine_interrupts(Engine *engine)
{
    return g_atomic_int_get(&engine->interrupts);
}

/* Whether more suites and steps may start. */
gboolean engine_goes_on(Engine *engine);
/* With --fail-fast, no more will. */
void engine_note_failure(Engine *engine);

#endif
