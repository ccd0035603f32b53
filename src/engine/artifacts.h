/* artifacts.h: makes a suite's artifact checks, on the files as that suite sees them. */
#ifndef ENGINE_ARTIFACTS_H
#define ENGINE_ARTIFACTS_H

#include "engine/suite_run.h"

/* Adds a case to the suite's result for each check that the run's selection takes. */
void artifacts_check(SuiteRun *run);

#endif
