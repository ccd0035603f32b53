/* inherited.h: variables that make a tool drop tests in silence. A value that the suite's own `env`
 * gives is meant; one from proctor's surroundings is not. Lists of names end in NULL. */
#ifndef RUNNERS_INHERITED_H
#define RUNNERS_INHERITED_H

#include "runners/job.h"

/* NULL if the variable is unset, or set by the suite. */
const char *inherited_value(const RunnerJob *job, const char *name);
void inherited_remove(const RunnerJob *job, const char *const *names, Step *step);
/* Says aloud which of them are set, and will be removed. */
void inherited_note(RunnerJob *job, const char *const *names);

#endif
