#include "os/program.h"

#include "os/posix/clock.h"
#include "os/posix/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAM_COUNT = 3,
    /* How often to ask whether it has exited, in case a daemon that it started holds its output. */
    EXIT_CHECK_MS = 100,
};

static void close_stream(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* Input is a socket, so that writing to a program that has left raises no SIGPIPE. */
static int open_stream(int stream, int *ours, int *theirs)
{
    int pair[2];
    int result = stream == STDIN_FILENO ? system_socket_pair(pair) : system_pipe(pair);
    if (result != 0)
        return errno;
    *ours = pair[0];
    *theirs = pair[1];
    return 0;
}

static int spawn(const OsProgram *program, const int theirs[STREAM_COUNT], pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        posix_spawn_file_actions_adddup2(&actions, theirs[stream], stream);

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP | SPAWN_PRIVATELY);

    int code = posix_spawnp(pid, program->argv[0], &actions, &attributes,
                            (char *const *)program->argv, (char *const *)program->env);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static void feed(const OsProgram *program, int *descriptor, size_t *sent)
{
    ssize_t count = send(*descriptor, program->input + *sent, program->input_length - *sent,
                         MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count > 0)
        *sent += (size_t)count;
    if (*sent == program->input_length || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_stream(descriptor);
}

static void drain(const OsProgram *program, int *descriptor, bool is_stderr)
{
    char buffer[65536];
    ssize_t count = read(*descriptor, buffer, sizeof buffer);
    if (count > 0)
        program->on_output(is_stderr, buffer, (size_t)count, program->data);
    else if (count == 0 || errno != EINTR)
        close_stream(descriptor);
}

/* Moves what is ready within `wait_ms`. False if nothing was. */
static bool exchange(const OsProgram *program, int ours[STREAM_COUNT], size_t *sent, int wait_ms)
{
    struct pollfd watched[STREAM_COUNT] = {
        {ours[0], POLLOUT}, {ours[1], POLLIN}, {ours[2], POLLIN}};
    if (poll(watched, STREAM_COUNT, wait_ms) == 0)
        return false;
    if (watched[STDIN_FILENO].revents != 0)
        feed(program, &ours[STDIN_FILENO], sent);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (watched[stream].revents != 0)
            drain(program, &ours[stream], stream == STDERR_FILENO);
    }
    return true;
}

static int supervise(const OsProgram *program, pid_t pid, int ours[STREAM_COUNT], int *status)
{
    int64_t deadline = clock_now_ms() + program->timeout_ms;
    size_t sent = 0;
    long pause_ns = 20000;
    bool exited = false;
    int raw = 0;
    if (program->input_length == 0)
        close_stream(&ours[STDIN_FILENO]);
    while (clock_now_ms() < deadline) {
        bool open = ours[STDOUT_FILENO] >= 0 || ours[STDERR_FILENO] >= 0;
        if (open && exchange(program, ours, &sent, exited ? 0 : EXIT_CHECK_MS))
            continue;
        if (exited) {
            *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
            return 0;
        }
        pid_t waited = waitpid(pid, &raw, WNOHANG);
        if (waited < 0)
            return errno;
        exited = waited == pid;
        if (!exited && !open) {
            nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
            pause_ns += pause_ns < 5000000 ? pause_ns / 2 : 0;
        }
    }
    kill(-pid, SIGKILL);
    while (!exited && waitpid(pid, &raw, 0) < 0 && errno == EINTR)
        continue;
    return ETIMEDOUT;
}

int os_program_run(const OsProgram *program, int *status)
{
    int ours[STREAM_COUNT] = {-1, -1, -1};
    int theirs[STREAM_COUNT] = {-1, -1, -1};
    int code = 0;
    for (int stream = 0; stream < STREAM_COUNT && code == 0; stream++)
        code = open_stream(stream, &ours[stream], &theirs[stream]);
    pid_t pid = 0;
    if (code == 0)
        code = spawn(program, theirs, &pid);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        close_stream(&theirs[stream]);
    if (code == 0)
        code = supervise(program, pid, ours, status);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        close_stream(&ours[stream]);
    return code;
}
