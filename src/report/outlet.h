/* outlet.h: holds text for standard output or error, so that a reader who has stopped reading does
 * not stop the run. */
#ifndef REPORT_OUTLET_H
#define REPORT_OUTLET_H

#include "os/terminal.h"

#include <glib.h>

typedef struct {
    OsStream stream;
    GString *held; /* Append to this. */
    int error;     /* The first errno value; all that follows it is dropped. */
    gboolean stalled;
} Outlet;

/* Writes what the reader takes at once. */
void outlet_offer(Outlet *outlet);
/* For text that may be left out. Waits for a reader that is merely slow; gives FALSE while too
 * much is held for one that has stopped. */
gboolean outlet_make_room(Outlet *outlet);
/* Writes everything, unless the reader takes nothing for `patience_ms` (negative: no limit). */
gboolean outlet_drain(Outlet *outlet, int patience_ms, GError **error);

#endif
