/* services.h: what the engine does for a runner that asks. Each job is a SuiteRun's. */
#ifndef ENGINE_SERVICES_H
#define ENGINE_SERVICES_H

#include "runners/job.h"

extern const RunnerServices engine_services;

#endif
