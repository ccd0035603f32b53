#include "os/fifo.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

int os_fifo_open(const char *path, OsFifo *fifo)
{
    (void)mkfifo(path, S_IRUSR | S_IWUSR);
    *fifo = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *fifo < 0 ? errno : 0;
}

static int count_moved(ssize_t result, size_t *moved)
{
    *moved = result > 0 ? (size_t)result : 0;
    return result >= 0 ? 0 : errno == EAGAIN || errno == EINTR ? ETIMEDOUT : errno;
}

int os_fifo_read(OsFifo fifo, char *bytes, size_t room, int timeout_ms, size_t *length)
{
    (void)poll(&(struct pollfd){fifo, POLLIN}, 1, timeout_ms);
    return count_moved(read(fifo, bytes, room), length);
}

int os_fifo_write(OsFifo fifo, const char *bytes, size_t length, int timeout_ms, size_t *sent)
{
    (void)poll(&(struct pollfd){fifo, POLLOUT}, 1, timeout_ms);
    return count_moved(write(fifo, bytes, length), sent);
}

void os_fifo_close(OsFifo fifo)
{
    if (fifo >= 0)
        close(fifo);
}
