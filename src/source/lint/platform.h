/* platform.h: what a C# test runs on, as far as the files around it show. */
#ifndef SOURCE_LINT_PLATFORM_H
#define SOURCE_LINT_PLATFORM_H

#include "source/lint/project.h"

gboolean platform_is_unity(const LintFile *file);
/* Whether it is in a .NET project that does not ask for an NUnit before 3.9. */
gboolean platform_has_recent_nunit(const LintFile *file);

#endif
