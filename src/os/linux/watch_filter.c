#include "os/linux/watch_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

enum {
    MOST_INSTRUCTIONS = 256,
    /* The message that carries the listener cannot wait for it. These flags tell it from others. */
    HANDOVER_FLAGS = MSG_NOSIGNAL | MSG_EOR | MSG_CONFIRM,
    SQLITE_OPEN_MASK = O_NOFOLLOW | O_EXCL | O_DIRECTORY | O_PATH,
};

#define ARGUMENT_HAS(index, mask, value)             \
    {                                                \
        (index), SCMP_CMP_MASKED_EQ, (mask), (value) \
    }

/* A call that matches no row costs nothing, so the rows are as narrow as they can be. */
static const struct {
    OsWatchTopics topic;
    const char *call;
    struct scmp_arg_cmp condition; /* None if its `op` is 0. */
} rules[] = {
    {OS_WATCH_PROCESSES, "execve"},
    {OS_WATCH_PROCESSES, "execveat"},
    /* The first call of a child of fork(). Not fork() itself: a signal fails a call that waits for
     * its answer, and shells that get SIGCHLD then give up. The result of this one is ignored. */
    {OS_WATCH_PROCESSES, "set_robust_list"},
    {OS_WATCH_CONNECTIONS, "connect"},
    {OS_WATCH_CONNECTIONS, "sendto", {4, SCMP_CMP_NE, 0}},
    {OS_WATCH_CONNECTIONS, "sendmsg", {2, SCMP_CMP_NE, HANDOVER_FLAGS}},
    {OS_WATCH_CONNECTIONS, "sendmmsg"},
    {OS_WATCH_PORTS, "bind"},
    {OS_WATCH_PORTS, "listen"},
    /* SQLite never follows a link, and whoever else changes such a file also reads it. */
    {OS_WATCH_SQLITE, "open", ARGUMENT_HAS(1, SQLITE_OPEN_MASK, O_NOFOLLOW)},
    {OS_WATCH_SQLITE, "openat", ARGUMENT_HAS(2, SQLITE_OPEN_MASK, O_NOFOLLOW)},
    {OS_WATCH_SQLITE, "open", ARGUMENT_HAS(1, O_ACCMODE | O_EXCL, O_RDWR)},
    {OS_WATCH_SQLITE, "openat", ARGUMENT_HAS(2, O_ACCMODE | O_EXCL, O_RDWR)},
    {OS_WATCH_SQLITE, "fcntl", ARGUMENT_HAS(1, UINT32_MAX, F_SETLK)},
    {OS_WATCH_SQLITE, "fcntl", ARGUMENT_HAS(1, UINT32_MAX, F_OFD_SETLK)},
    {OS_WATCH_FILES, "access"},
    {OS_WATCH_FILES, "chdir"},
    {OS_WATCH_FILES, "execve"},
    {OS_WATCH_FILES, "execveat"},
    {OS_WATCH_FILES, "faccessat"},
    {OS_WATCH_FILES, "faccessat2"},
    {OS_WATCH_FILES, "lstat"},
    {OS_WATCH_FILES, "newfstatat", ARGUMENT_HAS(3, AT_EMPTY_PATH, 0)},
    {OS_WATCH_FILES, "open"},
    {OS_WATCH_FILES, "openat"},
    {OS_WATCH_FILES, "openat2"},
    {OS_WATCH_FILES, "readlink"},
    {OS_WATCH_FILES, "readlinkat"},
    {OS_WATCH_FILES, "stat"},
    {OS_WATCH_FILES, "statx"},
};

typedef union {
    char bytes[CMSG_SPACE(sizeof(int))];
    struct cmsghdr header;
} Parcel;

bool watch_filter_offer(int channel, OsWatchTopics topics)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* The calls of another architecture are not understood, but the watch must know of them. */
    bool ok =
        filter != NULL && seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_NOTIFY) == 0;
    for (size_t i = 0; ok && i < sizeof rules / sizeof rules[0]; i++) {
        if ((topics & rules[i].topic) != 0)
            ok = seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY,
                                        seccomp_syscall_resolve_name(rules[i].call),
                                        rules[i].condition.op != 0, &rules[i].condition) == 0;
    }
    /* A ring opens files with no call of their own. Programs do without one, as on older kernels.
     */
    if (ok && (topics & OS_WATCH_FILES) != 0)
        ok = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0) == 0;
    ok = ok && seccomp_export_bpf(filter, channel) == 0;
    seccomp_release(filter);
    return ok;
}

static int install(const struct sock_fprog *program)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return -1;
    /* Without SPEC_ALLOW, kernels before 5.16 slow the whole process down. */
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                            flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, program);
    /* Before 5.19. TSYNC_ESRCH changes nothing, but is refused by kernels too old to let a call go
     * on after its notification. */
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                           flags | SECCOMP_FILTER_FLAG_TSYNC_ESRCH, program);
    return (int)listener;
}

void watch_filter_install(int channel)
{
    static struct sock_filter code[MOST_INSTRUCTIONS];
    ssize_t size = recv(channel, code, sizeof code, MSG_DONTWAIT);
    struct sock_fprog program = {size > 0 ? (unsigned short)((size_t)size / sizeof code[0]) : 0,
                                 code};
    Installation done = {.slot = getppid()};
    done.listener = install(&program);
    done.error = done.listener < 0 ? errno : 0;

    Parcel parcel = {.header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&parcel.header), &done.listener, sizeof(int));
    struct msghdr message = {
        .msg_iov = &(struct iovec){&done, sizeof done},
        .msg_iovlen = 1,
        .msg_control = &parcel,
        .msg_controllen = done.listener >= 0 ? sizeof parcel : 0,
    };
    (void)sendmsg(channel, &message, HANDOVER_FLAGS);
    /* So that a watch that has died fails the next call, which would otherwise wait for ever. */
    if (done.listener >= 0)
        close(done.listener);
}

bool watch_filter_await(int channel, Installation *installation)
{
    Parcel parcel = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){installation, sizeof *installation},
        .msg_iovlen = 1,
        .msg_control = &parcel,
        .msg_controllen = sizeof parcel,
    };
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) != sizeof *installation)
        return false;
    installation->listener = -1;
    if (parcel.header.cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&installation->listener, CMSG_DATA(&parcel.header), sizeof(int));
    return true;
}
