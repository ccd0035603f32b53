#include "os/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ASSUMED_WIDTH = 80,
};

/* How to write to a stream without blocking once poll() has reported room. Setting O_NONBLOCK on
 * the stream itself would change it for the shell too. */
typedef struct {
    int fd;
    size_t piece;
} Outlet;

static Outlet outlets[2];

static int fd_of(OsStream stream)
{
    return stream == OS_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
}

static Outlet outlet_for(int fd)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return (Outlet){fd, SSIZE_MAX};
    char name[PATH_MAX];
    if (ttyname_r(fd, name, sizeof name) == 0 && ptsname(fd) == NULL) {
        int own = open(name, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        if (own >= 0)
            return (Outlet){own, SSIZE_MAX};
    }
    return (Outlet){fd, PIPE_BUF};
}

static void open_outlets(void)
{
    outlets[OS_STDOUT] = outlet_for(STDOUT_FILENO);
    outlets[OS_STDERR] = outlet_for(STDERR_FILENO);
}

void os_terminal_prepare(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Read-only, so that writing to a closed stream still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
    }
}

int os_terminal_width(OsStream stream)
{
    struct winsize size;
    if (ioctl(fd_of(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : ASSUMED_WIDTH;
}

int os_terminal_write(OsStream stream, const char *bytes, size_t length, int patience_ms,
                      size_t *written)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_outlets);
    const Outlet *outlet = &outlets[stream];

    *written = 0;
    while (*written < length) {
        struct pollfd room = {.fd = outlet->fd, .events = POLLOUT};
        int ready = poll(&room, 1, patience_ms);
        if (ready == 0)
            return ETIMEDOUT;
        size_t left = length - *written;
        size_t piece = left < outlet->piece ? left : outlet->piece;
        ssize_t count = ready > 0 ? write(outlet->fd, bytes + *written, piece) : -1;
        if (count >= 0)
            *written += (size_t)count;
        else if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}
