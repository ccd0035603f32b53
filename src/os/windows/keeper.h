/* keeper.h: what the front and the keeper share. Private to os/.
 *
 * Windows cannot fork, so the front starts this program again with the same command line, and in
 * that process os_keeper_split() returns at once. The keeper has no console, because Windows kills
 * every process on a console that is closed; the front passes its output on. */
#ifndef OS_WINDOWS_KEEPER_H
#define OS_WINDOWS_KEEPER_H

#include "os/keeper.h"
#include "os/terminal.h"
#include "os/windows/system.h"

#define LINK_VARIABLE L"PROCTOR_KEEPER_LINK"

/* In shared memory, whose handle the variable holds. The keeper inherits the handles. */
typedef struct {
    HANDLE front;
    HANDLE interrupts; /* A semaphore. */
    HANDLE detached;   /* An event. */
    volatile LONG last_signal;
    volatile LONG widths[2]; /* By OsStream. */
    volatile LONG console_is_lent;
    volatile LONG keeper_is_exiting; /* Otherwise its status is no verdict. */
} Link;

/* At start-up, in every process. */
void keeper_prepare(void);
/* 0 outside a keeper, too. */
int keeper_front_width(OsStream stream);
/* While it is lent, Ctrl-C belongs to the attached command. */
void keeper_lend_console(bool lent);

/* The front's whole life. `folder` is where the command line was given. */
OsKeeperRole front_run(const OsKeeperOptions *options, const wchar_t *folder, int *code);

#endif
