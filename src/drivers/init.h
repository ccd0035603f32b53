/* init.h: writes a project's first configuration file. */
#ifndef DRIVERS_INIT_H
#define DRIVERS_INIT_H

#include "config/settings.h"

#include <glib.h>

/* Writes `config_file` or, if that is NULL, proctor.yaml where the project starts. Never replaces
 * a file. Returns what it wrote. `exclude_projects` may be NULL. */
Settings *init_project(const char *config_file, char **exclude_projects, GError **error);

#endif
