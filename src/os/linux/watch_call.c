#include "os/linux/watch_call.h"

#include "os/posix/family.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    LINK_ROOM = 64,
    /* Every SQLite reader and writer first locks this byte of its file. */
    SQLITE_PENDING_BYTE = 0x40000000,
    /* Connecting a datagram socket sends nothing. Resolvers do so with these ports, only to learn
     * which of their addresses has a route. */
    DISCARD_PORT = 9,
    LAST_PORT = 65535,
};

static bool fetch(CallReader *reader, uint64_t from, void *into, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process. */
    struct iovec theirs = {(void *)(uintptr_t)from, size};
    ssize_t count = process_vm_readv(reader->thread, &(struct iovec){into, size}, 1, &theirs, 1, 0);
    if (count < 0 && errno != EFAULT && errno != ESRCH)
        reader->blind_spot = "the system does not let proctor look into one of its processes";
    return count == (ssize_t)size;
}

/* A page at a time, since the next one may not be there. A longer text is cut. */
static bool fetch_text(CallReader *reader, uint64_t from, char *text, size_t room)
{
    text[room - 1] = '\0';
    for (size_t done = 0, size; done < room - 1; done += size) {
        size = SMALLEST_PAGE - (from + done) % SMALLEST_PAGE;
        size = size < room - 1 - done ? size : room - 1 - done;
        if (!fetch(reader, from + done, text + done, size))
            return false;
        if (memchr(text + done, '\0', size) != NULL)
            break;
    }
    return true;
}

static void fetch_words(CallReader *reader, uint64_t list)
{
    size_t length = 0;
    uintptr_t word = 0;
    for (; length + 1 < WORDS_ROOM && fetch(reader, list, &word, sizeof word) && word != 0 &&
           fetch_text(reader, word, reader->words + length, WORDS_ROOM - length);
         list += sizeof word) {
        length += strlen(reader->words + length);
        reader->words[length++] = ' ';
    }
    reader->words[length > 0 ? length - 1 : 0] = '\0';
}

static void name_descriptor(const CallReader *reader, int descriptor, char link[LINK_ROOM])
{
    if (descriptor == AT_FDCWD)
        (void)snprintf(link, LINK_ROOM, "/proc/%d/cwd", reader->thread);
    else
        (void)snprintf(link, LINK_ROOM, "/proc/%d/fd/%d", reader->thread, descriptor);
}

/* Gives the absolute path. The reader's own `path` then leads to that file as the caller sees it,
 * which may be in a private view. An empty name is the descriptor's own file. */
static const char *resolve(CallReader *reader, int folder, const char *name)
{
    char link[LINK_ROOM];
    char base[PATH_MAX] = "";
    name_descriptor(reader, folder, link);
    if (name[0] != '/' && readlink(link, base, sizeof base - 1) < 0)
        return NULL;
    int prefix = snprintf(reader->path, LINK_ROOM, "/proc/%d/root", reader->thread);
    size_t room = sizeof reader->path - (size_t)prefix;
    int length = snprintf(reader->path + prefix, room, "%s%s%s", base,
                          name[0] == '/' || name[0] == '\0' ? "" : "/", name);
    return (size_t)length < room ? reader->path + prefix : NULL;
}

static const char *fetch_path(CallReader *reader, int folder, uint64_t from)
{
    char name[PATH_MAX];
    return fetch_text(reader, from, name, sizeof name) ? resolve(reader, folder, name) : NULL;
}

static bool read_fork(const CallReader *reader, OsAttempt *attempt)
{
    Process process;
    attempt->kind = OS_ATTEMPT_FORK;
    return process_read(reader->thread, &process) && process.only_forked;
}

static bool read_execute(CallReader *reader, int folder, const __u64 *rest, OsAttempt *attempt)
{
    attempt->kind = OS_ATTEMPT_EXECUTE;
    attempt->path = fetch_path(reader, folder, rest[0]);
    /* A search of PATH tries every folder. */
    if (folder == AT_FDCWD && attempt->path != NULL && access(reader->path, X_OK) != 0)
        attempt->path = NULL;
    fetch_words(reader, attempt->path != NULL ? rest[1] : 0);
    attempt->words = reader->words;
    return true;
}

typedef union {
    sa_family_t family;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char with_room_for_a_nul[sizeof(struct sockaddr_un) + 1];
} SocketAddress;

static bool fetch_address(CallReader *reader, uint64_t from, socklen_t size, SocketAddress *address)
{
    memset(address, 0, sizeof *address);
    return from != 0 && fetch(reader, from, address,
                              size < sizeof address->local ? size : sizeof address->local);
}

/* False unless it is an internet address. */
static bool describe_address(const SocketAddress *given, OsAddress *address)
{
    struct in_addr v4 = given->v4.sin_addr;
    const struct in6_addr *v6 = &given->v6.sin6_addr;
    if (given->family != AF_INET && given->family != AF_INET6)
        return false;
    address->port = ntohs(given->v4.sin_port);
    if (given->family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(v6)) {
        address->is_loopback = IN6_IS_ADDR_LOOPBACK(v6);
        return inet_ntop(AF_INET6, v6, address->host, sizeof address->host) != NULL;
    }
    if (given->family == AF_INET6)
        v4.s_addr = v6->s6_addr32[3];
    address->is_loopback = ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_ntop(AF_INET, &v4, address->host, sizeof address->host) != NULL;
}

static bool speaks(const CallReader *reader, int socket, const char *protocol)
{
    char link[LINK_ROOM];
    char name[32] = "";
    name_descriptor(reader, socket, link);
    return getxattr(link, "system.sockprotoname", name, sizeof name - 1) > 0 &&
           strstr(name, protocol) != NULL;
}

static bool read_destination(CallReader *reader, uint64_t from, socklen_t size, OsAttempt *attempt)
{
    SocketAddress address;
    if (!fetch_address(reader, from, size, &address))
        return false;
    attempt->kind = address.family == AF_UNIX ? OS_ATTEMPT_CONNECT_LOCAL : OS_ATTEMPT_CONNECT;
    if (address.family != AF_UNIX)
        return describe_address(&address, &attempt->address);
    if (address.local.sun_path[0] != '\0')
        attempt->path = resolve(reader, AT_FDCWD, address.local.sun_path);
    return attempt->path != NULL;
}

static bool read_connect(CallReader *reader, const __u64 *arguments, OsAttempt *attempt)
{
    if (!read_destination(reader, arguments[1], (socklen_t)arguments[2], attempt))
        return false;
    int port = attempt->address.port;
    return (port != 0 && port != DISCARD_PORT && port != LAST_PORT) ||
           !speaks(reader, (int)arguments[0], "UDP");
}

/* Of several messages, the first stands for all. */
static bool read_message(CallReader *reader, uint64_t from, OsAttempt *attempt)
{
    struct msghdr message;
    return fetch(reader, from, &message, sizeof message) &&
           read_destination(reader, (uintptr_t)message.msg_name, message.msg_namelen, attempt);
}

static ino_t socket_number(const CallReader *reader, int socket)
{
    char link[LINK_ROOM];
    struct stat status;
    name_descriptor(reader, socket, link);
    return stat(link, &status) == 0 ? status.st_ino : 0;
}

/* Clients bind too, and so do checks for IPv6. Only a datagram server needs no listen(). */
static bool read_bind(CallReader *reader, const __u64 *arguments, OsAttempt *attempt)
{
    SocketAddress address;
    if (!fetch_address(reader, arguments[1], (socklen_t)arguments[2], &address) ||
        !describe_address(&address, &attempt->address))
        return false;
    size_t place = reader->bind_count++ % REMEMBERED_BINDS;
    reader->binds[place].socket = socket_number(reader, (int)arguments[0]);
    reader->binds[place].thread = reader->thread;
    reader->binds[place].address = attempt->address;
    attempt->kind = OS_ATTEMPT_LISTEN;
    return attempt->address.port != 0 && speaks(reader, (int)arguments[0], "UDP");
}

static bool read_listen(const CallReader *reader, int socket, OsAttempt *attempt)
{
    ino_t number = socket_number(reader, socket);
    attempt->kind = OS_ATTEMPT_LISTEN;
    attempt->address = (OsAddress){.host = "0.0.0.0"};
    for (size_t i = 0; i < REMEMBERED_BINDS; i++) {
        if (reader->binds[i].socket == number) {
            attempt->address = reader->binds[i].address;
            attempt->changed_threads = reader->binds[i].thread != reader->thread;
        }
    }
    return speaks(reader, socket, "TCP");
}

static bool has_sqlite_header(const char *path)
{
    static const char header[] = "SQLite format 3";
    char start[sizeof header];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool has =
        read(file, start, sizeof start) == sizeof start && memcmp(start, header, sizeof start) == 0;
    close(file);
    return has;
}

static bool has_sqlite_name(const char *path)
{
    static const char *const endings[] = {".db", ".db3", ".sqlite", ".sqlite3"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending != NULL && i < sizeof endings / sizeof endings[0]; i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    }
    return false;
}

/* A new database has no header yet. If its name does not tell either, its first lock will. */
static bool read_open(CallReader *reader, int folder, const __u64 *rest, OsAttempt *attempt)
{
    const int sqlite_creates = O_RDWR | O_CREAT | O_NOFOLLOW;
    attempt->kind = OS_ATTEMPT_OPEN_SQLITE;
    attempt->path = fetch_path(reader, folder, rest[0]);
    if (attempt->path == NULL)
        return false;
    struct stat status;
    if (stat(reader->path, &status) == 0 && status.st_size > 0)
        return S_ISREG(status.st_mode) && has_sqlite_header(reader->path);
    return ((int)rest[1] & sqlite_creates) == sqlite_creates && has_sqlite_name(attempt->path);
}

static bool read_lock(CallReader *reader, const __u64 *arguments, OsAttempt *attempt)
{
    struct flock lock;
    if (!fetch(reader, arguments[2], &lock, sizeof lock) || lock.l_type == F_UNLCK ||
        lock.l_start != SQLITE_PENDING_BYTE || lock.l_len != 1)
        return false;
    attempt->kind = OS_ATTEMPT_OPEN_SQLITE;
    attempt->path = resolve(reader, (int)arguments[0], "");
    return attempt->path != NULL;
}

/* The program is named too, since the kernel opens the interpreter of a script by itself. */
static bool read_look(CallReader *reader, int call, const __u64 *arguments, OsAttempt *attempt)
{
    bool has_folder = call != SCMP_SYS(access) && call != SCMP_SYS(chdir) &&
                      call != SCMP_SYS(execve) && call != SCMP_SYS(lstat) &&
                      call != SCMP_SYS(open) && call != SCMP_SYS(readlink) &&
                      call != SCMP_SYS(stat);
    char link[LINK_ROOM];
    (void)snprintf(link, sizeof link, "/proc/%d/exe", reader->thread);
    ssize_t size = readlink(link, reader->words, WORDS_ROOM - 1);
    reader->words[size > 0 ? size : 0] = '\0';
    attempt->kind = OS_ATTEMPT_LOOK;
    attempt->words = reader->words;
    attempt->path =
        fetch_path(reader, has_folder ? (int)arguments[0] : AT_FDCWD, arguments[has_folder]);
    return attempt->path != NULL;
}

bool call_read(CallReader *reader, const struct seccomp_notif *call, OsAttempt *attempt)
{
    const __u64 *arguments = call->data.args;
    reader->thread = (pid_t)call->pid;
    if (reader->sees_files && call->data.arch == seccomp_arch_native())
        return read_look(reader, call->data.nr, arguments, attempt);
    switch (call->data.arch == seccomp_arch_native() ? call->data.nr : -1) {
    case SCMP_SYS(set_robust_list):
        return read_fork(reader, attempt);
    case SCMP_SYS(execve):
        return read_execute(reader, AT_FDCWD, arguments, attempt);
    case SCMP_SYS(execveat):
        return read_execute(reader, (int)arguments[0], arguments + 1, attempt);
    case SCMP_SYS(connect):
        return read_connect(reader, arguments, attempt);
    case SCMP_SYS(sendto):
        return read_destination(reader, arguments[4], (socklen_t)arguments[5], attempt);
    case SCMP_SYS(sendmsg):
    case SCMP_SYS(sendmmsg):
        return read_message(reader, arguments[1], attempt);
    case SCMP_SYS(bind):
        return read_bind(reader, arguments, attempt);
    case SCMP_SYS(listen):
        return read_listen(reader, (int)arguments[0], attempt);
    case SCMP_SYS(open):
        return read_open(reader, AT_FDCWD, arguments, attempt);
    case SCMP_SYS(openat):
        return read_open(reader, (int)arguments[0], arguments + 1, attempt);
    case SCMP_SYS(fcntl):
        return read_lock(reader, arguments, attempt);
    default:
        reader->blind_spot = "it runs a program for another kind of processor";
        return false;
    }
}
