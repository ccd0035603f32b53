/* manual.h: the man page, made from the tables of commands, keys and findings. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include <glib.h>

void manual_write(GString *out);

#endif
