/* evidence.h: turns a finished session into a step's evidence. */
#ifndef RUNNERS_DOTNET_EVIDENCE_H
#define RUNNERS_DOTNET_EVIDENCE_H

#include "runners/dotnet/session.h"

/* Before the step runs: asks NUnit and the runtime for what no protocol carries. */
void dotnet_ask_for_evidence(const RunnerJob *job, DotnetSession *session, Step *step);
/* Runner.interpret, for a step whose `data` is its session. */
void dotnet_interpret(RunnerJob *job, const Step *step, StepEvidence *evidence);
/* Runner.review. */
void dotnet_review(StepEvidence *evidence, const char *log_file);

#endif
