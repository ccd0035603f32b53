#include "os/posix/system.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

int system_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC);
}

int system_socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}

int system_tcp_socket(void)
{
    return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int system_accept(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

void system_acknowledge_now(int connection)
{
    (void)setsockopt(connection, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

void system_keep_private(const int *descriptors, int count)
{
    (void)descriptors;
    (void)count;
}

void system_close_from(int lowest)
{
    closefrom(lowest);
}

int system_signals_open(const sigset_t *wanted)
{
    return signalfd(-1, wanted, SFD_CLOEXEC | SFD_NONBLOCK);
}

int system_signals_inherit(int source, const sigset_t *wanted)
{
    (void)wanted;
    return source;
}

int system_signals_next(int source, bool *from_terminal)
{
    struct signalfd_siginfo info;
    if (read(source, &info, sizeof info) <= 0)
        return 0;
    *from_terminal = info.ssi_code == SI_KERNEL;
    return (int)info.ssi_signo;
}

void system_set_name(const char *name)
{
    (void)prctl(PR_SET_NAME, name);
}

/* copy_file_range() shares blocks where the file system can. */
bool system_clone(int from, const char *to)
{
    (void)from;
    (void)to;
    return false;
}

int64_t system_copy_start(int from, int to, int64_t size)
{
    int64_t done = 0;
    /* The kernel refuses between some file systems. */
    for (ssize_t count = 1; done < size && count > 0; done += count > 0 ? count : 0)
        count = copy_file_range(from, NULL, to, NULL, (size_t)(size - done), 0);
    return done;
}

int system_flush_file(int file)
{
    return fsync(file);
}

int system_flush_disk(int file_on_it)
{
    return syncfs(file_on_it);
}
