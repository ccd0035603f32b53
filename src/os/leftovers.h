/* leftovers.h: how every platform names the processes that outlived a command. Private to os/. */
#ifndef OS_LEFTOVERS_H
#define OS_LEFTOVERS_H

#include "os/scope.h"

/* Counts the process, and names it if there is room. */
void leftovers_add(OsExit *exit, const char *name, long pid);

#endif
