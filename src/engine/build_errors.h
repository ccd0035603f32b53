/* build_errors.h: chooses what to show of a failed build's output. */
#ifndef ENGINE_BUILD_ERRORS_H
#define ENGINE_BUILD_ERRORS_H

#include "model/step.h"

/* Rewrites the evidence's `log_tail` from its `output`, so that warnings and the progress of other
 * jobs do not hide the error. */
void build_errors_show(const Step *step, StepEvidence *evidence);

#endif
