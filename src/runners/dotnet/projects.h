/* projects.h: what solutions and project files say, read without MSBuild. Paths are absolute. */
#ifndef RUNNERS_DOTNET_PROJECTS_H
#define RUNNERS_DOTNET_PROJECTS_H

#include <glib.h>

gboolean dotnet_is_solution(const char *path);
gboolean dotnet_is_project(const char *path);

/* The C#, F# and Visual Basic projects (char *) of a .sln, .slnx or .slnf, in its order. */
GPtrArray *dotnet_solution_projects(const char *solution, GError **error);
/* Those of them that look like test projects, or cannot be read. */
GPtrArray *dotnet_solution_tests(const char *solution, GError **error);

/* A good guess, since conditions are not evaluated. MSBuild has the last word after the build. */
gboolean dotnet_looks_like_tests(const char *project);

/* The one solution in `folder`, or else its one project. */
char *dotnet_folder_target(const char *folder, GError **error);

/* A path as such files write it, with either slash, from `folder`. */
char *dotnet_resolve(const char *folder, const char *written);
/* The file `name` in `folder` or the nearest folder above it, or NULL. */
char *dotnet_find_above(const char *folder, const char *name);

/* Adds to `sum` all that decides how MSBuild evaluates `projects`: their files, their imports, and
 * the variables of `env` that those mention. FALSE if some import cannot be followed. */
gboolean dotnet_sum_evaluation(const GPtrArray *projects, const char *const *env, GChecksum *sum);
/* Whether its build reads nothing but packages and files under `root`, as far as its files show. */
gboolean dotnet_builds_only_from(const char *project, const char *root);

/* Adds the folders and files (char *) that a project, a solution or the one of those in a folder is
 * built from, through all references. FALSE if its files do not show them all. */
gboolean dotnet_list_sources(const char *target, GPtrArray *paths);

#endif
