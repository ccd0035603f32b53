/* fifo.h: a named pipe, held open at both ends. So no open of it blocks, and a reader never sees
 * its end. No child inherits it. Functions that return int give 0, or an errno value. */
#ifndef OS_FIFO_H
#define OS_FIFO_H

#include <stddef.h>

typedef int OsFifo;

/* Makes it, unless it is there. */
int os_fifo_open(const char *path, OsFifo *fifo);
/* Both give ETIMEDOUT if no byte could be moved in time. */
int os_fifo_read(OsFifo fifo, char *bytes, size_t room, int timeout_ms, size_t *length);
int os_fifo_write(OsFifo fifo, const char *bytes, size_t length, int timeout_ms, size_t *sent);
void os_fifo_close(OsFifo fifo); /* Accepts -1. */

#endif
