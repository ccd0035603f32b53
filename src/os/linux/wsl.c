#include "os/wsl.h"

#include "os/linux/procfs.h"
#include "os/posix/launch.h"
#include "os/posix/process.h"
#include "os/posix/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ENVIRONMENT_SIZE = 1024 * 1024,
    FAREWELL_MS = 2000,
};

struct OsWslChannel {
    int socket;
    pid_t pid;
};

/* A service or an ssh login has no such variable. A container shares WSL's kernel and has neither
 * sign, which is right: it cannot start Windows programs. */
bool os_is_wsl(void)
{
    return getenv("WSL_DISTRO_NAME") != NULL || access("/run/WSL", F_OK) == 0;
}

/* The kernel names a stand-in after the Windows program, which is its first argument. */
static bool is_stand_in(pid_t pid)
{
    char words[2 * PATH_MAX];
    size_t length = process_words(pid, words, sizeof words);
    if (length == 0 || strlen(words) + 1 >= length)
        return false;
    const char *program = words + strlen(words) + 1;
    const char *slash = strrchr(program, '/');
    const char *name = slash != NULL ? slash + 1 : program;
    size_t name_length = strlen(name);
    const char *suffix = name_length > 4 ? name + name_length - 4 : "";
    Process process;
    return (strcasecmp(suffix, ".exe") == 0 || strcasecmp(suffix, ".com") == 0) &&
           process_read(pid, &process) && strncmp(name, process.name, sizeof process.name - 1) == 0;
}

static bool has_entry(pid_t pid, const char *entry)
{
    char *environment = malloc(ENVIRONMENT_SIZE);
    size_t length =
        environment != NULL ? procfs_read(pid, "environ", environment, ENVIRONMENT_SIZE) : 0;
    bool has = length > 0 && memmem(environment, length, entry, strlen(entry)) != NULL;
    free(environment);
    return has;
}

bool os_wsl_has_stand_in(const char *entry)
{
    PidList list = process_list_candidates();
    bool has = false;
    for (size_t i = 0; i < list.count && !has; i++)
        has = is_stand_in(list.pids[i]) && has_entry(list.pids[i], entry);
    free(list.pids);
    return has;
}

int os_wsl_become(char *const *argv)
{
    return launch_execute(&(OsCommand){(const char *const *)argv, (const char *const *)environ});
}

/* In a group of its own, so that a signal to proctor's does not take it away before the end. */
static int spawn_on(int socket, const char *const *argv, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int code = posix_spawn(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

OsWslChannel *os_wsl_channel_open(const char *const *argv)
{
    OsWslChannel *channel = malloc(sizeof *channel);
    int pair[2];
    if (channel != NULL && system_socket_pair(pair) == 0) {
        channel->socket = pair[0];
        int code = spawn_on(pair[1], argv, &channel->pid);
        close(pair[1]);
        if (code == 0)
            return channel;
        close(pair[0]);
    }
    free(channel);
    return NULL;
}

bool os_wsl_channel_send(OsWslChannel *channel, const void *bytes, size_t length)
{
    return length == 0 || TEMP_FAILURE_RETRY(send(channel->socket, bytes, length, MSG_NOSIGNAL)) ==
                              (ssize_t)length;
}

bool os_wsl_channel_receive(OsWslChannel *channel, void *bytes, size_t length, int patience_ms)
{
    for (size_t done = 0; done < length;) {
        if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){channel->socket, POLLIN}, 1, patience_ms)) < 1)
            return false;
        ssize_t count =
            TEMP_FAILURE_RETRY(read(channel->socket, (char *)bytes + done, length - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

void os_wsl_channel_close(OsWslChannel *channel)
{
    if (channel == NULL)
        return;
    shutdown(channel->socket, SHUT_WR);
    (void)os_wsl_channel_receive(channel, &(char){0}, 1, FAREWELL_MS);
    close(channel->socket);
    /* The keeper may have reaped it as a stray, and then the pid is no longer its own. */
    if (waitpid(channel->pid, NULL, WNOHANG) == 0) {
        kill(channel->pid, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(channel->pid, NULL, 0));
    }
    free(channel);
}
