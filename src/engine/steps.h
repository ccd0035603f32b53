/* steps.h: runs the steps that a runner planned, on as many job slots as are free. */
#ifndef ENGINE_STEPS_H
#define ENGINE_STEPS_H

#include "engine/suite_run.h"

#include <glib.h>

/* Returns the interpreted StepEvidence * of each step, in their order. It is NULL for a step whose
 * turn never came, because of an interrupt, --fail-fast or the suite's time limit. */
GPtrArray *steps_run(SuiteRun *run, const GPtrArray *steps);

/* The claim that each job of the lane holds. */
char *steps_lane_claim(const Lane *lane);

#endif
