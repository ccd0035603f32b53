/* custody.h: the slots of this process, and what falls to the keeper or the front when a process
 * below them is killed. Any thread may call these. Private to os/. */
#ifndef OS_POSIX_CUSTODY_H
#define OS_POSIX_CUSTODY_H

#include "os/scope.h"

#include <sys/types.h>

/* Must stay in place while open. */
typedef struct Slot {
    pid_t pid; /* 0 while closed. */
    int socket;
    struct Slot *next;
} Slot;

/* In the front, before the keeper is forked. Returns 0, or an errno value. */
int custody_prepare(void);
/* In the keeper, before any thread exists. */
void custody_begin(void);

/* Returns 0, or an errno value. */
int custody_open_slot(Slot *slot);
/* Waits, within a limit, until the slot and all that it must end are gone. */
void custody_close_slot(Slot *slot);

/* Remembers build servers for the rest of the run, in the keeper and the front alike. */
void custody_spare(const OsProcessPattern *patterns, size_t count);

/* Ends every descendant but the open slots, the build servers, and what is below those. */
void custody_end_strays(int grace_ms);

#endif
