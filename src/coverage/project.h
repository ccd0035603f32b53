/* project.h: what the files of the project can tell about a report's names. Threads may share one.
 * The project is listed only when a name cannot be placed otherwise. Paths are from its root. */
#ifndef COVERAGE_PROJECT_H
#define COVERAGE_PROJECT_H

#include <glib.h>

typedef struct Project Project;

Project *project_new(const char *root, const char *const *other_roots);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* The path of an absolute name that is below one of the roots, within `name`; or NULL. */
const char *project_path(const Project *project, const char *name);
/* The same for a folder, where the root itself is "". */
char *project_folder(const Project *project, const char *folder);
gboolean project_has(Project *project, const char *path);
/* Whether the absolute `name` is a file on this machine with other contents than `path`. */
gboolean project_differs(const Project *project, const char *path, const char *name);

/* The paths (char *) that are `tail` or end in it, in any letter case; or NULL. */
const GPtrArray *project_ending_in(Project *project, const char *tail);
/* The path of a Go file by its import path; NULL unless one of the project's modules has it. */
char *project_go_path(Project *project, const char *name);

#endif
