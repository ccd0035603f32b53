/* procfs.h: reading /proc. Private to os/. */
#ifndef OS_LINUX_PROCFS_H
#define OS_LINUX_PROCFS_H

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    pid_t *pids; /* Ascending. The caller frees it. */
    size_t count;
} PidList;

PidList procfs_list(void);

/* Reads as much of /proc/PID/NAME as fits, and ends it with NUL. Gives 0 if the process is gone. */
size_t procfs_read(pid_t pid, const char *name, char *text, size_t size);

#endif
