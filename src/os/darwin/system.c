#include "os/posix/system.h"

#include "os/darwin/wards.h"

#include <libproc.h>
#include <stdlib.h>
#include <sys/clonefile.h>
#include <sys/event.h>
#include <sys/socket.h>
#include <unistd.h>

void system_keep_private(const int *descriptors, int count)
{
    for (int i = 0; i < count; i++)
        (void)fcntl(descriptors[i], F_SETFD, FD_CLOEXEC);
}

/* Writing to a socket whose peer has gone must be an error, and no signal. */
static int own_socket(int socket)
{
    if (socket >= 0) {
        system_keep_private(&socket, 1);
        (void)setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
    }
    return socket;
}

int system_pipe(int ends[2])
{
    if (pipe(ends) != 0)
        return -1;
    system_keep_private(ends, 2);
    return 0;
}

int system_socket_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return -1;
    (void)own_socket(ends[0]);
    (void)own_socket(ends[1]);
    return 0;
}

int system_tcp_socket(void)
{
    return own_socket(socket(AF_INET, SOCK_STREAM, 0));
}

int system_accept(int listener)
{
    return own_socket(accept(listener, NULL, NULL));
}

void system_acknowledge_now(int connection)
{
    (void)connection;
}

void system_close_from(int lowest)
{
    int size = proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, NULL, 0);
    struct proc_fdinfo *open_files = size > 0 ? malloc((size_t)size) : NULL;
    size = open_files != NULL ? proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, open_files, size) : 0;
    for (int i = 0; i < size / (int)sizeof *open_files; i++) {
        if (open_files[i].proc_fd >= lowest)
            close(open_files[i].proc_fd);
    }
    free(open_files);
}

int system_signals_open(const sigset_t *wanted)
{
    int queue = kqueue();
    sigset_t pending;
    if (queue < 0 || sigpending(&pending) != 0)
        return -1;
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(wanted, number) != 1)
            continue;
        struct kevent change = {
            .ident = (uintptr_t)number, .filter = EVFILT_SIGNAL, .flags = EV_ADD};
        (void)kevent(queue, &change, 1, NULL, 0, NULL);
        /* A queue hears only what is sent after it was made. */
        if (sigismember(&pending, number) == 1)
            (void)kill(getpid(), number);
    }
    wards_use_queue(queue);
    return queue;
}

/* fork() has closed the parent's queue. */
int system_signals_inherit(int source, const sigset_t *wanted)
{
    (void)source;
    return system_signals_open(wanted);
}

int system_signals_next(int source, bool *from_terminal)
{
    *from_terminal = true;
    struct kevent event;
    if (kevent(source, NULL, 0, &event, 1, &(struct timespec){0}) != 1)
        return 0;
    if (event.filter == EVFILT_SIGNAL)
        return (int)event.ident;
    wards_hear((pid_t)event.ident, event.fflags);
    return SIGCHLD;
}

/* ps shows the executable's name there, whatever a process asks. */
void system_set_name(const char *name)
{
    (void)name;
}

bool system_clone(int from, const char *to)
{
    return fclonefileat(from, AT_FDCWD, to, CLONE_NOOWNERCOPY) == 0;
}

int64_t system_copy_start(int from, int to, int64_t size)
{
    (void)from;
    (void)to;
    (void)size;
    return 0;
}

/* fsync() leaves the data in the drive's cache. Not every file system has the stronger call. */
int system_flush_file(int file)
{
    return fcntl(file, F_FULLFSYNC) == 0 ? 0 : fsync(file);
}

int system_flush_disk(int file_on_it)
{
    int code = fsync_volume_np(file_on_it, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
    errno = code;
    return code == 0 ? 0 : -1;
}
