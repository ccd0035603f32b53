/* reports.h: reads the reports that a step wrote, and keeps them in the bundle. */
#ifndef ENGINE_REPORTS_H
#define ENGINE_REPORTS_H

#include "engine/freshness.h"
#include "engine/suite_run.h"

#include <glib.h>

/* Call before the step starts. NULL if it has no report files to watch. */
Freshness *reports_watch(const SuiteRun *run, const Step *step);

void reports_read(SuiteRun *run, const Step *step, const Freshness *watch, StepEvidence *evidence);

#endif
