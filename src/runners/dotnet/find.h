/* find.h: the dotnet runner's ways to come by suites; see Runner for each. */
#ifndef RUNNERS_DOTNET_FIND_H
#define RUNNERS_DOTNET_FIND_H

#include "runners/runner.h"

gboolean dotnet_detect(const ProjectFolder *folder, GPtrArray *suites);
gboolean dotnet_adopt(char *const *argv, Suite *suite);
gboolean dotnet_expand(const char *file, GPtrArray **members, GError **error);

#endif
