/* loopback.h: a TCP port on 127.0.0.1 that a child process connects back to. One connection is open
 * at a time, and no child inherits it. Functions that return int give 0, or an errno value. */
#ifndef OS_LOOPBACK_H
#define OS_LOOPBACK_H

#include <stddef.h>

typedef struct OsLoopback OsLoopback;

int os_loopback_listen(OsLoopback **loopback, int *port);
/* ETIMEDOUT if nobody came. An earlier connection stays open until the end, but is read no more. */
int os_loopback_accept(OsLoopback *loopback, int timeout_ms);
/* ETIMEDOUT if nothing came. A `length` of 0 means that the other side is gone. */
int os_loopback_read(OsLoopback *loopback, char *bytes, size_t room, int timeout_ms,
                     size_t *length);
/* Sends what fits within the time, and says how much that was. */
int os_loopback_write(OsLoopback *loopback, const char *bytes, size_t length, int timeout_ms,
                      size_t *sent);
void os_loopback_free(OsLoopback *loopback); /* Accepts NULL. */

/* The process id of the listener, for a child that ends when its listener does. */
long os_loopback_owner(void);

#endif
