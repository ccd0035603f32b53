/* process.h: runs one step under its guards and its time limit, and gathers the evidence. */
#ifndef ENGINE_PROCESS_H
#define ENGINE_PROCESS_H

#include "engine/suite_run.h"

#include <glib.h>

/* Returns when the step's last process has ended. */
StepEvidence *process_run(SuiteRun *run, const Step *step, StepPurpose purpose, Slot *slot);

/* The same for a teardown, which outlives the first interrupt for a short while. */
StepEvidence *process_run_teardown(SuiteRun *run, const Step *step);

/* A setup, whose leftovers live on. `step` is borrowed until the release. */
typedef struct Process Process;
/* Returns when the command itself has ended; `*evidence` says how. */
Process *process_hold(SuiteRun *run, const Step *step, StepEvidence **evidence);
/* Ends what it left running, and adds to `findings` what was seen since. */
void process_release(Process *process, GPtrArray *findings);

#endif
