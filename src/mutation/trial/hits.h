/* hits.h: counters as text. A runtime writes "3 17" on a line, and a host "3:17" among others. */
#ifndef MUTATION_TRIAL_HITS_H
#define MUTATION_TRIAL_HITS_H

#include "mutation/trial.h"

#include <glib.h>

/* Adds a Hit for each pair in either form, and skips all other words. Accepts NULL. */
void hits_read(const char *text, GArray *hits);
/* Adds what processes left in a PROCTOR_HITS folder, and empties it. Whether one went over. */
gboolean hits_take_folder(const char *folder, GArray *hits);
void hits_write(const GArray *hits, GString *out);
gint64 hits_sum(const GArray *hits);

#endif
