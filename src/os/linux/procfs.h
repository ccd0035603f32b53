/* procfs.h: reading /proc, and the kernel's other small files. Private to os/. */
#ifndef OS_LINUX_PROCFS_H
#define OS_LINUX_PROCFS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Reads as much of /proc/PID/NAME as fits, and ends it with NUL. Gives 0 if the process is gone. */
size_t procfs_read(pid_t pid, const char *name, char *text, size_t size);
size_t procfs_read_path(const char *path, char *text, size_t size);

/* The number on the line that starts with `name`, in bytes if it is in kB; 0 if there is none. */
int64_t procfs_number(const char *text, const char *name);

/* The pid that was given out last, or 0 if that is not known. */
pid_t procfs_last_pid(void);

#endif
