/* worker.h: notices that the process in which xUnit v3 tests has ended before its tests did.
 * Under VSTest that process is a child of the test host, which then waits for it for ever. */
#ifndef RUNNERS_DOTNET_WORKER_H
#define RUNNERS_DOTNET_WORKER_H

#include "runners/dotnet/session.h"

gboolean dotnet_has_worker(const DotnetSession *session);
/* Asked now and then while the step runs: whether the test host waits in vain. */
gboolean dotnet_worker_is_lost(DotnetSession *session);
/* Once the step is over: a timeout that was only such a wait becomes the worker's own ending. */
void dotnet_worker_explain(DotnetSession *session, StepEvidence *evidence);

#endif
