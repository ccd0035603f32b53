#include "os/loopback.h"

#include "os/posix/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct OsLoopback {
    int listener, connection, earlier;
};

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

static int await(int descriptor, short events, int timeout_ms)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    int ready = poll(&watched, 1, timeout_ms);
    if (ready < 0 && errno != EINTR)
        return errno;
    return ready > 0 ? 0 : ETIMEDOUT;
}

int os_loopback_listen(OsLoopback **loopback, int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = system_tcp_socket();
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 2) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 ||
        (*loopback = malloc(sizeof **loopback)) == NULL) {
        int code = errno;
        close_if_open(listener);
        return code;
    }
    **loopback = (OsLoopback){listener, -1, -1};
    *port = ntohs(address.sin_port);
    return 0;
}

int os_loopback_accept(OsLoopback *loopback, int timeout_ms)
{
    int code = await(loopback->listener, POLLIN, timeout_ms);
    if (code != 0)
        return code;
    int connection = system_accept(loopback->listener);
    if (connection < 0)
        return errno;
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    close_if_open(loopback->earlier);
    loopback->earlier = loopback->connection;
    loopback->connection = connection;
    return 0;
}

int os_loopback_read(OsLoopback *loopback, char *bytes, size_t room, int timeout_ms, size_t *length)
{
    int code = await(loopback->connection, POLLIN, timeout_ms);
    if (code != 0)
        return code;
    ssize_t got = recv(loopback->connection, bytes, room, 0);
    if (got < 0)
        return errno;
    *length = (size_t)got;
    /* The other side writes in small pieces, and would wait 40 ms for a delayed acknowledgement. */
    system_acknowledge_now(loopback->connection);
    return 0;
}

int os_loopback_write(OsLoopback *loopback, const char *bytes, size_t length, int timeout_ms,
                      size_t *sent)
{
    int code = await(loopback->connection, POLLOUT, timeout_ms);
    if (code != 0)
        return code;
    ssize_t put = send(loopback->connection, bytes, length, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (put < 0)
        return errno == EAGAIN ? ETIMEDOUT : errno;
    *sent = (size_t)put;
    return 0;
}

void os_loopback_free(OsLoopback *loopback)
{
    if (loopback == NULL)
        return;
    close_if_open(loopback->listener);
    close_if_open(loopback->connection);
    close_if_open(loopback->earlier);
    free(loopback);
}

long os_loopback_owner(void)
{
    return getpid();
}
