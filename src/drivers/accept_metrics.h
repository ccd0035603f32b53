/* accept_metrics.h: makes the latest values of metrics their baselines. */
#ifndef DRIVERS_ACCEPT_METRICS_H
#define DRIVERS_ACCEPT_METRICS_H

#include "config/settings.h"

#include <glib.h>

/* For the suites or groups in `names`, or all if it is empty, on the machine that ran each last.
 * Writes the `baseline` file of those that have one. Adds a line (char *) to `done` for each. */
gboolean accept_metrics(const Settings *settings, char *const *names, GPtrArray *done,
                        GError **error);

#endif
