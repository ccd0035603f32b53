/* build_folder.h: finds, configures and builds the build folders of CMake and Meson.
 * Paths are absolute. A FALSE or NULL with no error means that the reason is recorded. */
#ifndef RUNNERS_CPP_BUILD_FOLDER_H
#define RUNNERS_CPP_BUILD_FOLDER_H

#include "runners/job.h"

typedef struct BuildSystem BuildSystem;
extern const BuildSystem build_system_cmake;
extern const BuildSystem build_system_meson;

/* Compiler caches that stay alive on purpose. */
extern const OsProcessPattern build_folder_servers[];

/* The build folder that `path` is or lies in, or NULL. The search stops at `root`. */
char *build_folder_around(const BuildSystem *system, const char *path, const char *root);
/* The most recently used build folder below `source` that was configured for it, or NULL. */
char *build_folder_of_source(const BuildSystem *system, const char *source);

/* The folder in which to run the tests of `place`, built: `place` itself if it is in a build
 * folder; else the user's build folder for that source; else one under the state folder. */
char *build_folder_prepare(RunnerJob *job, const BuildSystem *system, const char *place,
                           const char *configuration, GError **error);

/* Builds targets (a list that ends in NULL) of a CMake build folder. */
gboolean build_folder_make_targets(RunnerJob *job, const char *folder, const char *configuration,
                                   char *const *targets);
/* The value of a variable in CMakeCache.txt; NULL if it is absent or empty. */
char *build_folder_cache_value(const char *folder, const char *name);
/* `wanted` if given; else, for a CMake folder of several configurations, the first; else NULL. */
char *build_folder_configuration(const char *folder, const char *wanted);

#endif
