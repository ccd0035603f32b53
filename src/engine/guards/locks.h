/* locks.h: what the schedule must know of a suite's locks. */
#ifndef ENGINE_GUARDS_LOCKS_H
#define ENGINE_GUARDS_LOCKS_H

#include "engine/guard.h"
#include "plan/schedule.h"

/* Keeps the item from taking a job slot only to wait there for another suite of the same run. */
void locks_claim(Schedule *schedule, guint item, const PlannedSuite *planned,
                 const GuardedRun *run);

/* Adds the names (char *) of the locks that it takes in the first job slot to `names`, each once.
 * Says whether it takes the whole machine. */
gboolean locks_gather(const PlannedSuite *planned, const char *root, GPtrArray *names);

#endif
