/* A watch is a seccomp listener, and a thread that answers it. The slot cannot: it is held in
 * vfork() while the command makes its first watched call. */
#include "os/watch.h"

#include "os/linux/procfs.h"
#include "os/linux/watch_call.h"
#include "os/linux/watch_filter.h"
#include "os/posix/family.h"
#include "os/posix/launch.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Since Linux 6.6. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

enum {
    LONGEST_LINEAGE = 128,
    PID_BITS = 22,
};

struct OsWatch {
    OsWatchJudge judge;
    void *data;
    int own_end, command_end;
    pthread_t thread;
    Installation installation;
    CallReader reader;
};

static OsActor describe_actor(const Process *process)
{
    char text[WORDS_ROOM];
    size_t length = procfs_read(process->pid, "cmdline", text, sizeof text);
    while (length > 0 && text[length - 1] == '\0')
        length--;
    for (char *end = text; (end = memchr(end, '\0', length - (size_t)(end - text))) != NULL;)
        *end = ' ';
    OsActor actor = {process->started << PID_BITS | (uint64_t)process->pid, .words = strdup(text)};

    char link[64];
    (void)snprintf(link, sizeof link, "/proc/%d/exe", process->pid);
    ssize_t size = readlink(link, text, sizeof text - 1);
    text[size > 0 ? size : 0] = '\0';
    actor.program = strdup(size > 0 ? basename(text) : process->name);
    if (actor.program == NULL || actor.words == NULL)
        abort();
    return actor;
}

/* Fills `room` from its end. Stops early at a process that has just ended. */
static void trace_lineage(const OsWatch *watch, pid_t thread, OsActor *room, OsAttempt *attempt)
{
    char status[512];
    (void)procfs_read(thread, "status", status, sizeof status);
    pid_t pid = (pid_t)procfs_number(status, "Tgid:");
    attempt->lineage = room + LONGEST_LINEAGE;
    attempt->lineage_length = 0;
    for (Process process; attempt->lineage > room && pid != watch->installation.slot &&
                          pid != getpid() && process_read(pid, &process);
         pid = process.parent) {
        *--attempt->lineage = describe_actor(&process);
        attempt->lineage_length++;
    }
}

static bool permits(OsWatch *watch, struct seccomp_notif *call)
{
    OsAttempt attempt = {0};
    if (!call_read(&watch->reader, call, &attempt))
        return true;
    if (attempt.kind == OS_ATTEMPT_LOOK)
        return watch->judge(&attempt, watch->data);
    OsActor room[LONGEST_LINEAGE];
    trace_lineage(watch, (pid_t)call->pid, room, &attempt);
    /* If the caller is gone, what was read may be another process's. */
    bool waits = ioctl(watch->installation.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
    if (waits && attempt.lineage_length == 0)
        watch->reader.blind_spot = "/proc does not show its processes";
    bool permitted = !waits || attempt.lineage_length == 0 || watch->judge(&attempt, watch->data);
    for (size_t i = 0; i < attempt.lineage_length; i++) {
        free(attempt.lineage[i].program);
        free(attempt.lineage[i].words);
    }
    return permitted;
}

static void answer(OsWatch *watch)
{
    struct seccomp_notif call = {0};
    if (ioctl(watch->installation.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    struct seccomp_notif_resp response = {.id = call.id};
    if (permits(watch, &call))
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else
        response.error = -EPERM;
    (void)TEMP_FAILURE_RETRY(
        ioctl(watch->installation.listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

static void *serve(void *data)
{
    OsWatch *watch = data;
    if (!watch_filter_await(watch->own_end, &watch->installation))
        return NULL;
    int listener = watch->installation.listener;
    if (listener < 0) {
        watch->reader.blind_spot = watch->installation.error == EBUSY
                                       ? "another program, such as an outer proctor, already "
                                         "watches these processes"
                                       : "this system refuses seccomp notifications";
        return NULL;
    }
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    struct pollfd sources[] = {{listener, POLLIN}, {watch->own_end, POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 && sources[0].revents == POLLIN &&
           sources[1].revents == 0)
        answer(watch);
    close(listener);
    return NULL;
}

static void watch_free(OsWatch *watch)
{
    close(watch->own_end);
    close(watch->command_end);
    free(watch);
}

OsWatch *os_watch_new(OsWatchTopics topics, OsWatchJudge judge, void *data)
{
    int ends[2];
    OsWatch *watch = calloc(1, sizeof *watch);
    if (watch == NULL || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        free(watch);
        return NULL;
    }
    watch->judge = judge;
    watch->data = data;
    watch->reader.sees_files = (topics & OS_WATCH_FILES) != 0;
    watch->own_end = ends[0];
    watch->command_end = ends[1];
    if (watch_filter_offer(watch->own_end, topics) &&
        pthread_create(&watch->thread, NULL, serve, watch) == 0)
        return watch;
    watch_free(watch);
    return NULL;
}

int watch_channel(const OsWatch *watch)
{
    return watch->command_end;
}

const char *os_watch_end(OsWatch *watch)
{
    (void)shutdown(watch->command_end, SHUT_RDWR);
    pthread_join(watch->thread, NULL);
    const char *blind_spot = watch->reader.blind_spot;
    watch_free(watch);
    return blind_spot;
}
