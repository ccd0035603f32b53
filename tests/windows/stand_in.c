/* Plays WSL's /init, which the kernel starts in place of a Windows program. It hands its streams to
 * the server in wsl.py, which reads the rest from /proc, and exits with the status that it is told.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(void)
{
    const char *path = getenv("WSL_INTEROP");
    struct sockaddr_un address = {AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path != NULL ? path : "");
    int streams[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof streams)] = {0};
    unsigned char status = 1;
    struct msghdr message = {.msg_iov = &(struct iovec){&status, 1},
                             .msg_iovlen = 1,
                             .msg_control = room,
                             .msg_controllen = sizeof room};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof streams), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), streams, sizeof streams);
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0 ||
        sendmsg(server, &message, 0) != 1 || read(server, &status, 1) != 1)
        return 1;
    return status;
}
