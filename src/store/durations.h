/* durations.h: how long each suite took when it last ran whole, and how much memory. Only a hint
 * for scheduling, so every failure is silent, and short or nearly unchanged times are not written.
 */
#ifndef STORE_DURATIONS_H
#define STORE_DURATIONS_H

#include "model/result.h"

#include <glib.h>

typedef struct Durations Durations;

Durations *durations_load(const char *root);
void durations_free(Durations *durations); /* Accepts NULL. */

/* In microseconds; 0 when unknown or very short. */
gint64 durations_of(const Durations *durations, const char *suite_name, const char *params);
/* The peak of its process tree; 0 when unknown or small. */
gint64 durations_peak_of(const Durations *durations, const char *suite_name, const char *params);
void durations_update(Durations *durations, const RunResult *run);

#endif
