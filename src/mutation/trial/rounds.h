/* rounds.h: inside a trial, the build and the tests, by the same engine as `proctor run`. */
#ifndef MUTATION_TRIAL_ROUNDS_H
#define MUTATION_TRIAL_ROUNDS_H

#include "mutation/trial/order.h"

#include <glib.h>

/* Call in a keeper. Replaces `trial->run`, and fills `by_first` and `cost`. */
gboolean rounds_run(const TrialOrder *order, Trial *trial, TrialEnding *ending, GError **error);

#endif
