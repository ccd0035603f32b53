/* stacks.h: the stack traces that the .NET runtime saves when it crashes or gets SIGABRT. */
#ifndef RUNNERS_DOTNET_STACKS_H
#define RUNNERS_DOTNET_STACKS_H

#include "runners/job.h"

void dotnet_ask_for_stacks(const RunnerJob *job, const char *folder, Step *step);
/* The runtime goes on running after a signal from outside, so its end is no sign. */
gboolean dotnet_stacks_are_pending(const char *folder, const Step *step);
/* Adds them to the evidence's log tail. Gives Namespace.Class.Method of the test on the thread that
 * crashed, or NULL. */
char *dotnet_take_stacks(const char *folder, StepEvidence *evidence);

#endif
