/* coverage_build.h: makes the step that configures a build folder configure one for coverage.
 * `model` is NULL, or the user's build folder, whose options and compilers are taken over. */
#ifndef RUNNERS_CPP_COVERAGE_BUILD_H
#define RUNNERS_CPP_COVERAGE_BUILD_H

#include "runners/job.h"

gboolean coverage_build_cmake(const RunnerJob *job, const char *model, Step *step, GError **error);
gboolean coverage_build_meson(const RunnerJob *job, const char *model, Step *step, GError **error);

#endif
