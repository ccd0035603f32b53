/* output.h: what becomes of a step's output: masked, scanned, shown, saved and logged. */
#ifndef ENGINE_OUTPUT_H
#define ENGINE_OUTPUT_H

#include "engine/suite_run.h"

#include <glib.h>

typedef struct StepOutput StepOutput;

/* Only a step that runs tests is `scanned` for the `fail-on-log` patterns. */
StepOutput *output_new(SuiteRun *run, const Step *step, gboolean scanned);
void output_take(StepOutput *output, const OsScopeEvent *event);
char *output_last_lines(const StepOutput *output);

/* Adds the step's own log file, stores everything, completes `evidence`, and frees `output`. */
void output_finish(StepOutput *output, StepEvidence *evidence);

#endif
