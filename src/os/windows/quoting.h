/* quoting.h: a Windows program gets one line and splits it itself, so each kind needs its own
 * quoting for words to arrive as they are. Private to os/. */
#ifndef OS_WINDOWS_QUOTING_H
#define OS_WINDOWS_QUOTING_H

#include "os/windows/search.h"

/* Adds the program and its arguments to `line`. Gives 0, EINVAL for a line break that a batch file
 * cannot be given, or E2BIG. */
int quote_command(const Program *program, const char *const *arguments, Text *line);

#endif
