/* root.h: where the project begins, seen from the current folder. */
#ifndef CONFIG_ROOT_H
#define CONFIG_ROOT_H

#include <glib.h>

/* The nearest configuration file from `folder` upward, or NULL. It may have a name that is only
 * close to the right one, such as proctor.yml: passing over it would run something else. */
char *root_find_file(const char *folder);

/* With no such file: the nearest folder, from `folder` upward, that a project starts in. Failing
 * that, the top of the git working tree, or `folder` itself. Never the home folder from below. */
char *root_find_project(const char *folder);

#endif
