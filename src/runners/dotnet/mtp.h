/* mtp.h: runs a module of Microsoft.Testing.Platform in its server mode, as editors do. That needs
 * no report extension, and is the same for every framework. */
#ifndef RUNNERS_DOTNET_MTP_H
#define RUNNERS_DOTNET_MTP_H

#include "runners/dotnet/session.h"

/* Whether the module takes --filter and --settings. */
gboolean mtp_takes_vstest_options(const DotnetModule *module);
/* Completes a step that holds the `dotnet` program. */
gboolean mtp_prepare(const RunnerJob *job, DotnetSession *session, Step *step, GError **error);
/* Explains the platform's exit statuses, and applies the checks that its server mode leaves out. */
void mtp_interpret(const Step *step, StepEvidence *evidence);

/* Updates are sent in batches, so those just before a sudden end are only in the platform's log. */
void mtp_read_progress(DotnetSession *session);

/* For `converse`: the client's side of the platform's JSON-RPC protocol. */
void mtp_converse(DotnetSession *session);

#endif
