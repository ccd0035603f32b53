/* project.h: finds Unity projects, and the editor that each needs. See Runner for the contracts. */
#ifndef RUNNERS_UNITY_PROJECT_H
#define RUNNERS_UNITY_PROJECT_H

#include "runners/runner.h"

gboolean unity_detect(const ProjectFolder *folder, GPtrArray *suites);
char **unity_find_editor(const RunnerJob *job, GError **error);

#endif
