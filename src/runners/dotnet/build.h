/* build.h: builds a suite's project or solution, and finds its test assemblies.
 *
 * The build itself writes down where each assembly went. Those records are kept under a sum of all
 * that evaluation depends on, so a run with no build starts no MSBuild either. */
#ifndef RUNNERS_DOTNET_BUILD_H
#define RUNNERS_DOTNET_BUILD_H

#include "runners/dotnet/module.h"
#include "runners/dotnet/options.h"

/* A job's `state`. */
typedef struct {
    DotnetOptions options;
    char *solution;     /* NULL unless one was built. */
    GPtrArray *modules; /* DotnetModule *: those that can run here. */
} DotnetSuite;

/* Runner.build. */
gboolean dotnet_build(RunnerJob *job, GError **error);

#endif
