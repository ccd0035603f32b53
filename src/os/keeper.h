/* keeper.h: splits the program into the front, which the user started, and the keeper, which does
 * the work and can still clean up after the front was killed or its terminal closed. */
#ifndef OS_KEEPER_H
#define OS_KEEPER_H

#include <stdbool.h>

typedef struct {
    bool attach; /* A command will get the terminal, so Ctrl-C belongs to that command. */
    bool detach; /* The keeper will call os_keeper_detach(). */
} OsKeeperOptions;

typedef enum {
    OS_KEEPER_IS_SELF, /* The caller is the keeper: do the work, and exit. */
    OS_KEEPER_EXITED,  /* The caller is the front; `*code` is the keeper's exit status. */
    OS_KEEPER_KILLED,  /* The caller is the front; `*code` is the signal that ended the keeper. */
    OS_KEEPER_FAILED,  /* No keeper could start; `*code` is an errno value. */
} OsKeeperRole;

/* Call once, before any thread exists. The front relays signals and returns only when the keeper
 * and all that it started are gone. */
OsKeeperRole os_keeper_split(const OsKeeperOptions *options, int *code);

/* In the keeper, before any thread exists. The front exits with 0, and the keeper goes on without
 * it and without the standard streams. */
void os_keeper_detach(void);

typedef enum {
    OS_KEEPER_QUIET,     /* The wait ran out, or os_keeper_wake() was called. */
    OS_KEEPER_INTERRUPT, /* `*signal_number` says by what; a killed front counts as SIGKILL. */
    OS_KEEPER_SUSPEND,
    OS_KEEPER_RESUME,
} OsKeeperEvent;

/* In the keeper, from one thread. An event that came before the call is not lost. An interrupt
 * while suspended comes after an OS_KEEPER_RESUME. A negative timeout is no limit. */
OsKeeperEvent os_keeper_wait(int timeout_ms, int *signal_number);
/* Any thread. */
void os_keeper_wake(void);

#endif
