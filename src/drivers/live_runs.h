/* live_runs.h: looks at, waits for and stops runs that another process keeps. */
#ifndef DRIVERS_LIVE_RUNS_H
#define DRIVERS_LIVE_RUNS_H

#include "drivers/stored_runs.h"

#include <glib.h>

/* Of the project's runs (StoredRun *), the latest first: the live ones, the last that has ended,
 * and those that were killed outright within a day. */
GPtrArray *live_runs_list(const char *root);

/* The tickets (Ticket *) of all runs on the machine, in the order of the queue. */
GPtrArray *live_runs_tickets(GError **error);

/* Returns when the run in `folder` and all that it started have ended, or after `timeout_us`,
 * unless that is negative. */
void live_runs_wait(const char *folder, gint64 timeout_us);

#endif
