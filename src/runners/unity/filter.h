/* filter.h: a filter as Unity's -testFilter and -testCategory. Each is a list of regular
 * expressions: a test must match one of the plain ones, and none of those after a "!". */
#ifndef RUNNERS_UNITY_FILTER_H
#define RUNNERS_UNITY_FILTER_H

#include "model/filter.h"
#include "model/step.h"

/* FALSE if the lists cannot say it. They may select more, since Unity also matches a test's
 * parents; they never select less. */
gboolean unity_add_filter(const Filter *filter, Step *step);
void unity_add_names(const GPtrArray *names, Step *step);

#endif
