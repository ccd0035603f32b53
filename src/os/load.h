/* load.h: what the commands in this process's scopes are taking from the machine, all together. */
#ifndef OS_LOAD_H
#define OS_LOAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t cpu_us;       /* So far, with those that have ended. */
    int64_t memory_bytes; /* Resident, without mapped files. */
    int tasks;            /* Processes and threads. */
    bool is_busy;         /* One of them runs, or waits only for a processor or the disk. */
} OsLoad;

/* False where the system cannot tell. */
bool os_load_measure(OsLoad *load);
/* In a keeper: kills them at once. Their scopes go on, and report it. */
void os_load_kill(void);

#endif
