/* build.h: the builds of a run, without its tests. */
#ifndef DRIVERS_BUILD_H
#define DRIVERS_BUILD_H

#include "drivers/run.h"

#include <glib.h>

/* Whether the project, or the runner of a planned suite, has a build. */
gboolean build_is_needed(const Run *run);

/* As run_plan(), and also refuses a project that has nothing to build. */
Run *build_plan(const RunRequest *request, GError **error);

/* Call in the keeper. Sets the run's result, which has findings and no suites. Its bundle is kept
 * apart from those of runs, until the next build. Fails only if that cannot be made. */
gboolean build_carry_out(Run *run, const EventSink *viewer, GError **error);

#endif
