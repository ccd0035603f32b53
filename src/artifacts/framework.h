/* framework.h: compares .NET target frameworks, which have several spellings. */
#ifndef ARTIFACTS_FRAMEWORK_H
#define ARTIFACTS_FRAMEWORK_H

#include <glib.h>

/* The name that a project file would have, such as "net48" or "net8.0-windows7.0". `name` is one
 * such, or as an assembly has it: ".NETFramework,Version=v4.8". `platform` may be NULL. */
char *framework_moniker(const char *name, const char *platform);

/* Both are monikers. A platform with no version stands for any version of it. */
gboolean framework_matches(const char *wanted, const char *actual);

#endif
