/* build.h: the builds, which run one at a time before any suite, so that none races a test. */
#ifndef ENGINE_BUILD_H
#define ENGINE_BUILD_H

#include "engine/suite_run.h"

#include <glib.h>

/* Runs `build.run`, once for each choice of parameters. Its findings go to `findings`. */
gboolean build_project(Engine *engine, const RunnerServices *services, GPtrArray *findings);

/* Runs the build of the suite's runner. FALSE means that the suite has the finding. */
gboolean build_suite(SuiteRun *run);

#endif
