/* withhold.h: `keep-output: false`. Nothing that such a suite printed or wrote enters the bundle,
 * not even while it runs, so a run that is killed leaves none there either. */
#ifndef ENGINE_WITHHOLD_H
#define ENGINE_WITHHOLD_H

#include "model/result.h"

/* Takes out every text that may quote the suite. Names, places, counts and times stay. */
void withhold_output(SuiteResult *result);

#endif
