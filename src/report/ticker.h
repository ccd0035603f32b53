/* ticker.h: one line of progress for long work that is no run of suites. A terminal gets it drawn
 * again in place; a pipe gets a plain line now and then, on standard error. */
#ifndef REPORT_TICKER_H
#define REPORT_TICKER_H

#include <glib.h>

/* Starts out zeroed. */
typedef struct {
    gboolean is_drawn;
    gint64 spoke_at_us;
} Ticker;

/* A NULL line takes it away. Never waits for a reader. */
void ticker_show(const char *line, gpointer ticker);

#endif
