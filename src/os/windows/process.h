/* process.h: facts about another process. Private to os/. Results are the caller's to free(). */
#ifndef OS_WINDOWS_PROCESS_H
#define OS_WINDOWS_PROCESS_H

#include "os/windows/system.h"

/* Its executable, or "" if that is not known. */
char *process_path(HANDLE process);
/* The id that its parent had, which may have gone to another process since. */
DWORD process_parent(HANDLE process);
/* Its arguments after the first, each ending in NUL. Empty if they cannot be read. */
Text process_arguments(HANDLE process);
/* NULL if it has no such variable, or cannot be read. */
char *process_variable(HANDLE process, const wchar_t *name);

/* This program's executable, which is not to be freed. */
const wchar_t *process_own_program(void);

#endif
