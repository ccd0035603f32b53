/* warden.h: the process of a session. It keeps one warm host under the lab's limits, and sweeps the
 * views after each order.
 *
 * The lab writes lines to the pipe WARDEN_PIPE in the session's folder: first the host as JSON, and
 * then "CPU_US ORDER". For each, the warden prints the host's answers but for the last, then
 * "warden EXCESS IS_ANSWERED IS_FIT HAS_REWRITTEN IDLE_US MEMORY_BYTES". An empty line ends it. */
#ifndef MUTATION_TRIAL_WARDEN_H
#define MUTATION_TRIAL_WARDEN_H

#include "mutation/trial/order.h"

#include <glib.h>

#define WARDEN_PIPE "to-warden"
#define WARDEN_WORD "warden "

/* Call once confined. Returns when the host is no longer fit for an order. */
gboolean warden_serve(const TrialOrder *order, const char *folder, GError **error);

#endif
