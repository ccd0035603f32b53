/* options.h: how the command line wants a plan to be run. */
#ifndef ENGINE_OPTIONS_H
#define ENGINE_OPTIONS_H

#include <glib.h>

typedef struct {
    guint jobs;        /* 0: what the settings say, or else one for each processor. */
    gint64 timeout_us; /* 0: each suite's own. */
    int retries;       /* Negative: each suite's own. */
    guint repeat;      /* At least 1. */
    guint32 shuffle_seed;
    gboolean fail_fast;
    gboolean no_build;
    gboolean attach;
} RunOptions;

#endif
