#include "os/forker.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OFFER "PROCTOR_FORK_SERVER="

/* As in the runtime. */
enum {
    SERVER_SOCKET = 199,
    ORDER_SIZE = 1 << 17,
};

struct OsForker {
    OsForkerOptions options;
    int output[2], child_signals;
    bool cannot_serve;
    pid_t server; /* 0 if there is none. */
    int socket;
    size_t argument_count, variable_count; /* The server has room for just so many. */
    char buffer[ORDER_SIZE];
};

OsForker *os_forker_new(const OsForkerOptions *options)
{
    OsForker *forker = calloc(1, sizeof *forker);
    if (forker == NULL || pipe2(forker->output, O_CLOEXEC) != 0) {
        free(forker);
        return NULL;
    }
    forker->options = *options;
    (void)fcntl(forker->output[0], F_SETFL, O_NONBLOCK);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    forker->child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return forker;
}

static void end_server(OsForker *forker)
{
    if (forker->server == 0)
        return;
    close(forker->socket);
    kill(forker->server, SIGKILL);
    (void)waitpid(forker->server, NULL, 0);
    forker->server = 0;
}

void os_forker_free(OsForker *forker)
{
    if (forker == NULL)
        return;
    end_server(forker);
    close(forker->output[0]);
    close(forker->output[1]);
    close(forker->child_signals);
    free(forker);
}

static bool pass_output(OsForker *forker)
{
    ssize_t length = read(forker->output[0], forker->buffer, sizeof forker->buffer);
    if (length > 0)
        forker->options.on_output(forker->buffer, (size_t)length, forker->options.data);
    return length > 0;
}

static void await(OsForker *forker, int descriptor)
{
    struct pollfd watched[] = {{descriptor, POLLIN, 0}, {forker->output[0], POLLIN, 0}};
    while (watched[0].revents == 0) {
        if (poll(watched, 2, -1) > 0 && watched[1].revents != 0)
            pass_output(forker);
    }
}

static OsExit finish(OsForker *forker, pid_t pid, int status)
{
    kill(-pid, SIGKILL);
    /* The pipe holds no more than the buffer; what comes later is from a process that got away. */
    pass_output(forker);
    return WIFSIGNALED(status) ? (OsExit){OS_SIGNALLED, WTERMSIG(status)}
                               : (OsExit){OS_EXITED, WEXITSTATUS(status)};
}

static size_t length_of(const char *const *list)
{
    size_t length = 0;
    while (list[length] != NULL)
        length++;
    return length;
}

static int spawn(const OsForker *forker, const char *const *argv, const char *const *env,
                 int socket, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, forker->output[1], STDOUT_FILENO);
    if (forker->options.with_stderr)
        posix_spawn_file_actions_adddup2(&actions, forker->output[1], STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (socket >= 0)
        posix_spawn_file_actions_adddup2(&actions, socket, SERVER_SOCKET);

    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int error =
        posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv, (char *const *)env);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int spawn_with_offer(OsForker *forker, const char *const *argv, const char *const *env,
                            pid_t *pid)
{
    forker->argument_count = length_of(argv);
    forker->variable_count = length_of(env);
    int ends[2];
    const char **longer = calloc(forker->variable_count + 2, sizeof *longer);
    if (longer == NULL || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        free(longer);
        return errno;
    }
    snprintf(forker->buffer, sizeof forker->buffer, OFFER "%s:%zu", argv[0],
             forker->argument_count);
    memcpy(longer, env, forker->variable_count * sizeof *longer);
    longer[forker->variable_count] = forker->buffer;
    int error = spawn(forker, argv, longer, ends[1], pid);
    free(longer);
    close(ends[1]);
    forker->socket = ends[0];
    if (error != 0)
        close(ends[0]);
    return error;
}

static bool count_entry(const char *name, OsFileKind kind, void *count)
{
    (void)name;
    (void)kind;
    ++*(int *)count;
    return true;
}

static int count_in_proc(pid_t pid, const char *folder)
{
    char path[64];
    int count = 0;
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, folder);
    (void)os_folder_list(path, count_entry, &count);
    return count;
}

/* A fork loses threads, and shares the position in each open file. */
static bool can_be_forked(pid_t pid)
{
    return count_in_proc(pid, "task") == 1 && count_in_proc(pid, "fd") == STDERR_FILENO + 2;
}

static int wait_for_child(OsForker *forker, pid_t pid, int options)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG | options) == 0) {
        struct signalfd_siginfo information;
        await(forker, forker->child_signals);
        (void)!read(forker->child_signals, &information, sizeof information);
    }
    return status;
}

static OsExit run_anew(OsForker *forker, const char *const *argv, const char *const *env)
{
    pid_t pid;
    int error = spawn(forker, argv, env, -1, &pid);
    if (error != 0)
        return (OsExit){OS_NOT_STARTED, error};
    return finish(forker, pid, wait_for_child(forker, pid, 0));
}

static bool add_to_order(OsForker *forker, const char *const *words, size_t *length)
{
    for (; *words != NULL; words++) {
        size_t size = strlen(*words) + 1;
        if (size > sizeof forker->buffer - *length)
            return false;
        memcpy(forker->buffer + *length, *words, size);
        *length += size;
    }
    return true;
}

static bool receive(OsForker *forker, int *number)
{
    await(forker, forker->socket);
    return read(forker->socket, number, sizeof *number) == sizeof *number;
}

static OsExit run_forked(OsForker *forker, const char *const *argv, const char *const *env)
{
    size_t length = 0;
    if (!add_to_order(forker, argv, &length) || !add_to_order(forker, env, &length) ||
        !add_to_order(forker, (const char *const[]){OFFER, NULL}, &length))
        return run_anew(forker, argv, env);
    int pid = -1, status = 0;
    if (send(forker->socket, forker->buffer, length, MSG_NOSIGNAL) > 0 && receive(forker, &pid) &&
        pid > 0) {
        if (receive(forker, &status))
            return finish(forker, pid, status);
        kill(-pid, SIGKILL);
    }
    end_server(forker);
    return (OsExit){OS_LOST};
}

OsExit os_forker_run(OsForker *forker, const char *const *argv, const char *const *env)
{
    if (forker->cannot_serve)
        return run_anew(forker, argv, env);
    if (length_of(argv) != forker->argument_count || length_of(env) != forker->variable_count)
        end_server(forker);
    if (forker->server != 0)
        return run_forked(forker, argv, env);

    /* A server stops itself to say that it is one. Any other program just runs. */
    pid_t pid = 0;
    int error = spawn_with_offer(forker, argv, env, &pid);
    if (error != 0)
        return (OsExit){OS_NOT_STARTED, error};
    int status = wait_for_child(forker, pid, WUNTRACED);
    if (!WIFSTOPPED(status)) {
        close(forker->socket);
        forker->cannot_serve = true;
        return finish(forker, pid, status);
    }
    forker->server = pid;
    /* What it has printed by now, each run would print. */
    forker->cannot_serve =
        !can_be_forked(pid) || read(forker->output[0], forker->buffer, sizeof forker->buffer) > 0;
    if (forker->cannot_serve) {
        end_server(forker);
        return run_anew(forker, argv, env);
    }
    kill(pid, SIGCONT);
    return run_forked(forker, argv, env);
}
