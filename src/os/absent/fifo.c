/* Only confined trials use these. */
#include "os/fifo.h"

#include <errno.h>

int os_fifo_open(const char *path, OsFifo *fifo)
{
    (void)path;
    *fifo = -1;
    return ENOSYS;
}

int os_fifo_read(OsFifo fifo, char *bytes, size_t room, int timeout_ms, size_t *length)
{
    (void)room;
    return os_fifo_write(fifo, bytes, 0, timeout_ms, length);
}

int os_fifo_write(OsFifo fifo, const char *bytes, size_t length, int timeout_ms, size_t *sent)
{
    (void)fifo;
    (void)bytes;
    (void)length;
    (void)timeout_ms;
    *sent = 0;
    return ENOSYS;
}

void os_fifo_close(OsFifo fifo)
{
    (void)fifo;
}
