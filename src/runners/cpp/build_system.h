/* build_system.h: what differs between CMake and Meson, for build_folder.h. Paths are absolute. */
#ifndef RUNNERS_CPP_BUILD_SYSTEM_H
#define RUNNERS_CPP_BUILD_SYSTEM_H

#include "runners/runner.h"

typedef struct {
    const char *project_file;
    const char *scripts;   /* A glob for the files that declare tests, */
    const char *test_sign; /* and what one of them then matches. */
    const char *marker;    /* Written in a build folder, */
    const char *generated; /* and this once it is configured without error. */
    /* The source folder and the build folder, as they were when it was configured. */
    void (*read_origin)(const char *folder, char **source, char **build);
    Step *(*configure)(const RunnerJob *job, const char *source, const char *folder,
                       const char *configuration);
    Step *(*make)(const RunnerJob *job, const char *folder, const char *configuration);
    gboolean (*instrument)(const RunnerJob *job, const char *model, Step *step, GError **error);
} BuildSystem;

extern const BuildSystem build_system_cmake;
extern const BuildSystem build_system_meson;

/* An entry of the folder's CMakeCache.txt. NULL if it is absent or empty. */
char *cmake_cache_value(const char *folder, const char *name);
/* The set of a CMake build folder's targets that "all" may leave out; NULL if there is none. */
GHashTable *cmake_excluded_targets(const char *folder);
/* Builds targets (a list that ends in NULL) of a CMake build folder. */
gboolean cmake_make_targets(RunnerJob *job, const char *folder, const char *configuration,
                            char *const *targets);
/* An option of a CMake build folder that is off and is named for tests, or NULL. */
char *cmake_tests_switch(const char *folder);
/* `wanted` if given; else, for a CMake folder of several configurations, the first; else NULL. */
char *cmake_configuration(const char *folder, const char *wanted);

#endif
