/* suite_life.h: a suite from its guards and setup, through its attempts, to its teardown. */
#ifndef ENGINE_SUITE_LIFE_H
#define ENGINE_SUITE_LIFE_H

#include "engine/suite_run.h"

/* Fills the suite's result, and does not judge it. */
void suite_life_run(SuiteRun *run, Slot *slot);

#endif
