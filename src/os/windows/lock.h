/* lock.h: the locks of os/file.h, on files that are already open. Private to os/. */
#ifndef OS_WINDOWS_LOCK_H
#define OS_WINDOWS_LOCK_H

#include "os/windows/handle.h"

/* Takes over `file`, also when it fails. Gives 0, or an errno value. */
int lock_take(HANDLE file, OsFileLock **lock);
bool lock_is_on(HANDLE file);

#endif
