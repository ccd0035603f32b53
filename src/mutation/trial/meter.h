/* meter.h: inside a trial, measures what its build and tests take, and ends them past a limit. */
#ifndef MUTATION_TRIAL_METER_H
#define MUTATION_TRIAL_METER_H

#include "model/event.h"
#include "mutation/trial/order.h"

#include <glib.h>

/* Set the first four, and leave the rest zero. */
typedef struct {
    const TrialLimits *limits;
    const char *room; /* NULL if it is not confined. */
    TrialCost *cost;
    TrialEnding *ending;

    gint is_cancelled; /* For EngineTask. */
    gboolean is_testing;
    gint64 cpu_us, looked_at_us, idle_us;
} Meter;

/* The `handle` of an EventSink whose data is a Meter. */
void meter_follow(const Event *event, gpointer meter);
/* With no engine: the first call starts the measuring, and later ones say which limit is passed. */
Excess meter_check(Meter *meter);
/* After each engine_run(). */
void meter_settle(Meter *meter);

#endif
