/* scope.h: what os_program_run() needs of a scope beyond os/scope.h. Private to os/. */
#ifndef OS_WINDOWS_SCOPE_H
#define OS_WINDOWS_SCOPE_H

#include "os/scope.h"
#include "os/windows/system.h"

/* Before a start. The handle is borrowed. */
void scope_set_input(OsScope *scope, HANDLE input);
/* After OS_SCOPE_EXITED: what the command left lives on, and the scope is idle. */
void scope_let_go(OsScope *scope);

#endif
