/* build_folder.h: finds, configures and builds the build folders of CMake and Meson.
 * Paths are absolute. A FALSE or NULL with no error means that the reason is recorded. */
#ifndef RUNNERS_CPP_BUILD_FOLDER_H
#define RUNNERS_CPP_BUILD_FOLDER_H

#include "runners/cpp/build_system.h"

/* Compiler caches that stay alive on purpose. */
extern const OsProcessPattern build_folder_servers[];

/* The system with which the project that starts in `folder` declares tests, or NULL. Of two, the
 * one that the user has built with. */
const BuildSystem *build_folder_system_of(const ProjectFolder *folder);

/* The build folder that `path` is or lies in, or NULL. The search stops at `root`. */
char *build_folder_around(const BuildSystem *system, const char *path, const char *root);

/* The folder in which to run the tests of `place`, built: `place` itself if it is in a build
 * folder; else the user's build folder for that source; else one under the state folder.
 * Under --coverage it is a twin of that folder, which is under the state folder too. */
char *build_folder_prepare(RunnerJob *job, const BuildSystem *system, const char *place,
                           const char *configuration, GError **error);

/* What stands for `path` in the twin of its build folder; NULL if there is no such twin. */
char *build_folder_twin_of(const RunnerJob *job, const char *path);

gboolean build_folder_make(RunnerJob *job, const BuildSystem *system, const char *folder,
                           const char *configuration);

#endif
