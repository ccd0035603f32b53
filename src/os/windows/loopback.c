#include "os/loopback.h"

#include "os/windows/system.h"

#include <winsock2.h>

struct OsLoopback {
    SOCKET listener, connection, earlier;
};

static int socket_errno(void)
{
    switch (WSAGetLastError()) {
    case WSAEWOULDBLOCK:
        return ETIMEDOUT;
    case WSAECONNRESET:
    case WSAECONNABORTED:
        return EPIPE;
    case WSAEACCES:
        return EACCES;
    default:
        return EIO;
    }
}

static int await(SOCKET socket, short events, int timeout_ms)
{
    int ready = WSAPoll(&(WSAPOLLFD){.fd = socket, .events = events}, 1, timeout_ms);
    if (ready < 0)
        return socket_errno();
    return ready > 0 ? 0 : ETIMEDOUT;
}

int os_loopback_listen(OsLoopback **loopback, int *port)
{
    if (WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) != 0)
        return EIO;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int size = sizeof address;
    SOCKET listener = WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0,
                                 WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (listener == INVALID_SOCKET || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 2) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        int code = socket_errno();
        closesocket(listener);
        return code;
    }
    *loopback = allocated(malloc(sizeof **loopback));
    **loopback = (OsLoopback){listener, INVALID_SOCKET, INVALID_SOCKET};
    *port = ntohs(address.sin_port);
    return 0;
}

int os_loopback_accept(OsLoopback *loopback, int timeout_ms)
{
    int code = await(loopback->listener, POLLRDNORM, timeout_ms);
    if (code != 0)
        return code;
    SOCKET connection = accept(loopback->listener, NULL, NULL);
    if (connection == INVALID_SOCKET)
        return socket_errno();
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
    ioctlsocket(connection, (long)FIONBIO, &(u_long){1});
    closesocket(loopback->earlier);
    loopback->earlier = loopback->connection;
    loopback->connection = connection;
    return 0;
}

int os_loopback_read(OsLoopback *loopback, char *bytes, size_t room, int timeout_ms, size_t *length)
{
    int code = await(loopback->connection, POLLRDNORM, timeout_ms);
    if (code != 0)
        return code;
    int got = recv(loopback->connection, bytes, (int)min(room, INT_MAX), 0);
    /* A process that ends without closing its sockets resets them. */
    if (got < 0 && socket_errno() != EPIPE)
        return socket_errno();
    *length = (size_t)max(got, 0);
    return 0;
}

int os_loopback_write(OsLoopback *loopback, const char *bytes, size_t length, int timeout_ms,
                      size_t *sent)
{
    int code = await(loopback->connection, POLLWRNORM, timeout_ms);
    if (code != 0)
        return code;
    int put = send(loopback->connection, bytes, (int)min(length, INT_MAX), 0);
    if (put < 0)
        return socket_errno();
    *sent = (size_t)put;
    return 0;
}

void os_loopback_free(OsLoopback *loopback)
{
    if (loopback == NULL)
        return;
    closesocket(loopback->listener);
    closesocket(loopback->connection);
    closesocket(loopback->earlier);
    free(loopback);
}

long os_loopback_owner(void)
{
    return (long)GetCurrentProcessId();
}
