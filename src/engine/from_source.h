/* from_source.h: where the engine turns to the tests in source: to choose them, and as a witness.
 */
#ifndef ENGINE_FROM_SOURCE_H
#define ENGINE_FROM_SOURCE_H

#include "engine/suite_run.h"

/* With `filter-by: source`, or a line for a tool that cannot list: replaces the run's filter and
 * paths by a filter of names. FALSE means that there is nothing to run, and the result says why. */
gboolean from_source_name_tests(SuiteRun *run);

/* The runner's `list` for `paths`, of which some have a line. */
gboolean from_source_list(SuiteRun *run, char *const *paths, Report *cases, GError **error);

/* Before the suite is judged. */
void from_source_testify(SuiteRun *run);

#endif
