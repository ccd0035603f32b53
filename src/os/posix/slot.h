/* slot.h: the process that supervises one scope. It starts each command, inherits every orphan of
 * it, and ends them all when told to, or when its socket closes. Private to os/. */
#ifndef OS_POSIX_SLOT_H
#define OS_POSIX_SLOT_H

#define SLOT_NAME "proctor-slot"

enum {
    SLOT_SOCKET = 3,
    /* How long a process may survive SIGKILL before it is given up: another user's, or one that is
     * stuck in the kernel. */
    KILL_PATIENCE_MS = 5000,
    /* Between SIGTERM and SIGKILL, where the caller of the scope has not chosen. */
    DEFAULT_GRACE_MS = 500,
};

/* Serves SLOT_SOCKET, and closes every descriptor above it. */
_Noreturn void slot_serve(void);

#endif
