/* options.h: a suite's keys and its `dotnet test` arguments, sorted by what they are for. */
#ifndef RUNNERS_DOTNET_OPTIONS_H
#define RUNNERS_DOTNET_OPTIONS_H

#include "runners/job.h"

/* The options of `dotnet test` whose value may be the next word, for arguments.h. */
extern const char DOTNET_VALUED_OPTIONS[];

/* Text is NULL when not given. */
typedef struct {
    char **words; /* A copy of the job's arguments, which the rest points into. */
    const char *configuration;
    const char *framework;
    const char *filter;
    char *runsettings; /* Absolute. */
    gboolean no_build;
    gboolean no_restore;
    GPtrArray *build_args; /* Properties and the like, which decide what is built. */
    GPtrArray *test_args;  /* The rest, with a NULL after it. */
} DotnetOptions;

void dotnet_options_read(const RunnerJob *job, DotnetOptions *options);
void dotnet_options_clear(DotnetOptions *options);

static inline char *const *dotnet_test_args(const DotnetOptions *options)
{
    return (char *const *)options->test_args->pdata;
}

#endif
