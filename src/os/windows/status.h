/* status.h: how a process ended, from its exit status. Private to os/. */
#ifndef OS_WINDOWS_STATUS_H
#define OS_WINDOWS_STATUS_H

#include "os/scope.h"
#include "os/windows/system.h"

/* Windows has no signals. These are their numbers elsewhere, for the same exit codes. */
enum {
    AS_SIGHUP = 1,
    AS_SIGINT = 2,
    AS_SIGQUIT = 3,
    AS_SIGKILL = 9,
    AS_SIGTERM = 15,
};

/* Sets `kind` and `code`. */
void status_decode(DWORD status, OsExit *exit);

#endif
