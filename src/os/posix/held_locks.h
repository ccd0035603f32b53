/* held_locks.h: lets a supervisor share this process's file locks. Private to os/. */
#ifndef OS_POSIX_HELD_LOCKS_H
#define OS_POSIX_HELD_LOCKS_H

#include "os/file.h"

/* As os_file_lock_try(), for a file that is open for writing. Takes over `fd`. */
int held_locks_take(int fd, OsFileLock **lock);

/* Any thread. Gives up to `limit` new descriptors, which the caller closes. Each keeps one lock
 * held if this process dies; none stands in the way of os_file_lock_release(). */
int held_locks_copy(int *descriptors, int limit);

#endif
