/* attempt.h: one try at a suite's cases: chosen, split into batches, and resumed after a crash. */
#ifndef ENGINE_ATTEMPT_H
#define ENGINE_ATTEMPT_H

#include "engine/suite_run.h"

#include <glib.h>

/* `names` is NULL, or the cases to retry. The result has cases and findings, and is not judged. */
SuiteResult *attempt_run(SuiteRun *run, AttemptKind kind, const GPtrArray *names);

#endif
