/* gcov.h: the counts of programs that GCC or Clang built with --coverage. */
#ifndef RUNNERS_CPP_GCOV_H
#define RUNNERS_CPP_GCOV_H

#include "runners/job.h"

#include <glib.h>

/* Has the step's programs write their counts into `folder`, and not beside their objects, where
 * they would add to those of earlier runs and of other suites. */
void gcov_equip(Step *step, const char *folder);
gboolean gcov_has_counts(const char *folder);
/* Writes LCOV. It also has the objects that never ran, of the build folders that did. */
gboolean gcov_export(RunnerJob *job, const char *folder, const char *report, GError **error);

#endif
