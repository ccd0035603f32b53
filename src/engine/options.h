/* options.h: how the command line wants a plan to be run. */
#ifndef ENGINE_OPTIONS_H
#define ENGINE_OPTIONS_H

#include "config/settings.h"

#include <glib.h>

typedef struct {
    guint jobs;        /* 0: what the settings say, or else one for each processor. */
    guint share;       /* 0, or the most jobs. Unlike `jobs`, it parts no serial tests. */
    gint64 timeout_us; /* 0: each suite's own. */
    int retries;       /* Negative: each suite's own. */
    guint repeat;      /* At least 1. */
    guint32 shuffle_seed;
    gint64 lock_wait_us;
    gboolean fail_fast;
    gboolean no_build;
    gboolean attach;
    gboolean coverage;
    WorkspaceMode workspace; /* Unset: what the settings say. */
} RunOptions;

static inline WorkspaceMode run_options_workspace(const RunOptions *options,
                                                  const Settings *settings)
{
    return options->workspace != WORKSPACE_UNSET ? options->workspace : settings->workspace.mode;
}

static inline guint run_options_jobs(const RunOptions *options, const Settings *settings)
{
    if (options->attach)
        return 1;
    if (options->jobs > 0)
        return options->jobs;
    guint usual = settings->jobs > 0 ? settings->jobs : g_get_num_processors();
    return options->share > 0 ? MIN(options->share, usual) : usual;
}

#endif
