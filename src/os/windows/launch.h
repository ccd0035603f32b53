/* launch.h: turns a command into a suspended Windows process. Private to os/. */
#ifndef OS_WINDOWS_LAUNCH_H
#define OS_WINDOWS_LAUNCH_H

#include "os/scope.h"

#include <windows.h>

/* The process inherits the three `streams`, which must be inheritable, and no other handle; an
 * attached command takes the console's instead. Returns 0, or an errno value. */
int launch_suspended(const OsCommand *command, HANDLE streams[3], PROCESS_INFORMATION *process);

int errno_of_last_error(void);

/* From UTF-8. The caller frees it. */
wchar_t *wide_text(const char *text);

#endif
