/* run_watch.h: runs, and runs again what each save affects, until it is interrupted. */
#ifndef DRIVERS_RUN_WATCH_H
#define DRIVERS_RUN_WATCH_H

#include "drivers/run.h"

#include <glib.h>

typedef struct {
    /* Carries out `run` and shows it. An error ends the watch. */
    gboolean (*carry_out)(Run *run, gpointer data, GError **error);
    void (*announce)(const char *line, gpointer data);
    void (*complain)(const GError *error); /* Of a mistake that the next save may mend. */
    gpointer data;
} WatchViewer;

/* Call in the keeper. Returns the signal that ended it, or 0 and an error. */
int run_watch(const RunRequest *request, const WatchViewer *viewer, GError **error);

#endif
