/* watcher.h: lets the caller of the engine see, and add to, each step of tests before it runs. */
#ifndef ENGINE_WATCHER_H
#define ENGINE_WATCHER_H

#include "runners/job.h"

#include <glib.h>

typedef struct {
    void (*equip)(RunnerJob *job, Step *step, gpointer data); /* On several threads. */
    gpointer data;
} StepWatcher;

#endif
