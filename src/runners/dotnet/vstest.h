/* vstest.h: runs a module under VSTest. Its test host is started directly where that gives the same
 * run, which saves both MSBuild and vstest.console; otherwise `dotnet test` does it. */
#ifndef RUNNERS_DOTNET_VSTEST_H
#define RUNNERS_DOTNET_VSTEST_H

#include "runners/dotnet/session.h"

gboolean vstest_needs_console(const RunnerJob *job, const DotnetSession *session);
/* Completes a step that holds the `dotnet` program. */
gboolean vstest_prepare(const RunnerJob *job, DotnetSession *session, Step *step, GError **error);

/* For `converse`: the runner's side of the test host's protocol. */
void vstest_converse(DotnetSession *session);
/* Takes in the same messages from the log of a run `through_console`. */
void vstest_read_log(DotnetSession *session, const char *path);

#define VSTEST_LOG_NAME "vstest.log"
#define VSTEST_TRX_NAME "results.trx"

#endif
