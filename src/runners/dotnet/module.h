/* module.h: one built test assembly, and how it is to be run. */
#ifndef RUNNERS_DOTNET_MODULE_H
#define RUNNERS_DOTNET_MODULE_H

#include "runners/job.h"

typedef enum {
    DOTNET_OTHER,
    DOTNET_NUNIT,
    DOTNET_MSTEST,
    DOTNET_XUNIT,
} DotnetFramework;

typedef struct {
    GHashTable *facts;    /* What describe.targets wrote; read it with dotnet_fact(). */
    const char *project;  /* NULL for an assembly that was named directly. */
    const char *assembly; /* Absolute. */
    char *folder;         /* The assembly's. */
    char *label;          /* NULL for a suite's only module. */

    gboolean is_inspected;
    GPtrArray *adapters; /* The VSTest adapters beside it. */
    DotnetFramework framework;
    gboolean uses_mtp; /* Microsoft.Testing.Platform, rather than VSTest. */
} DotnetModule;

/* From a file that describe.targets wrote; NULL if it cannot be read. */
DotnetModule *dotnet_module_read(const char *record);
DotnetModule *dotnet_module_of_assembly(const char *assembly);
void dotnet_module_free(DotnetModule *module);

/* "" when it is unknown. */
const char *dotnet_fact(const DotnetModule *module, const char *name);
gboolean dotnet_module_has_tests(const DotnetModule *module);
/* The system that it needs, such as "Windows", if that is not this one. Otherwise NULL. */
const char *dotnet_module_needs_system(const DotnetModule *module);

/* Looks at what was built, to fill `adapters`, `framework` and `uses_mtp`. */
gboolean dotnet_module_inspect(DotnetModule *module, const RunnerJob *job, GError **error);
/* The assembly's path with another ending, such as ".deps.json". */
char *dotnet_module_file(const DotnetModule *module, const char *ending);
gboolean dotnet_module_has_beside(const DotnetModule *module, const char *name);

#endif
