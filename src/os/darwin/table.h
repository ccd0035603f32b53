/* table.h: the kernel's table of processes as it is, with orphans under launchd. Private to os/. */
#ifndef OS_DARWIN_TABLE_H
#define OS_DARWIN_TABLE_H

#include "os/posix/process.h"

/* Those that started at `since` or later. */
PidList table_list(uint64_t since);
/* Fills the ids, the start, the name, and a state of 'S', 'T' or 'Z'. */
bool table_read(pid_t pid, Process *process);

/* What a process was started with: texts that each end in NUL. */
typedef struct {
    char *storage; /* The caller frees it. */
    const char *arguments, *environment, *end;
} StartBlock;

/* False for another user's process. */
bool table_read_start_block(pid_t pid, StartBlock *block);

#endif
