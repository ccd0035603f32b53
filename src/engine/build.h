/* build.h: the builds, which run one at a time before any suite, so that none races a test. */
#ifndef ENGINE_BUILD_H
#define ENGINE_BUILD_H

#include "engine/suite_run.h"

#include <glib.h>

/* The project's own build: `build.run`, once for each choice of parameters. */
typedef struct {
    Engine *engine;
    const RunnerServices *services;
    GPtrArray *findings, *notes;
    gboolean even_if_fresh;
    GPtrArray *states; /* NULL at first; see project_build_clear(). */
} ProjectBuild;

/* Builds what is stale, or refuses it under --no-build. FALSE means that the finding is added. */
gboolean project_build_run(ProjectBuild *build);
/* The tests have passed on this build. */
void project_build_record_pass(const ProjectBuild *build);
void project_build_clear(ProjectBuild *build);

/* Runs the build of the suite's runner. FALSE means that the suite has the finding. */
gboolean build_suite(SuiteRun *run);

#endif
