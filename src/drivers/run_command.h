/* run_command.h: the settings of `run -- CMD`, which has one suite and reads no file. */
#ifndef DRIVERS_RUN_COMMAND_H
#define DRIVERS_RUN_COMMAND_H

#include "config/settings.h"

#include <glib.h>

/* `format` is NULL, or that of the report which the command must give. */
Settings *run_command_settings(char **argv, const char *format, GError **error);

#endif
