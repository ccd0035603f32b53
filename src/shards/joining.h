/* joining.h: makes one result for each planned suite from what the shards found, and checks that
 * each suite and case ran once. */
#ifndef SHARDS_JOINING_H
#define SHARDS_JOINING_H

#include "shards/roll_call.h"

#include <glib.h>

/* Adds to `result` the suites, judged and in the plan's order, and the shards' own findings and
 * notes. It takes them from the results of the shards. */
void joining_join(const RollCall *call, RunResult *result);

#endif
