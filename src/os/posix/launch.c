/* The last steps of a new child, which are the same on every system. */
#include "os/posix/launch.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

int launch_take_streams_and_folder(const Order *order)
{
    for (int fd = 0; fd < STREAM_COUNT; fd++) {
        if (dup2(order->descriptors[fd], fd) < 0)
            return errno;
    }
    if (order->command.cwd != NULL && chdir(order->command.cwd) != 0)
        return errno;
    return 0;
}

static const char *search_path(const char *const *env)
{
    for (; *env != NULL; env++) {
        if (strncmp(*env, "PATH=", strlen("PATH=")) == 0)
            return *env + strlen("PATH=");
    }
    return "/usr/local/bin:/usr/bin:/bin";
}

static int execute(const char *path, const OsCommand *command)
{
    execve(path, (char *const *)command->argv, (char *const *)command->env);
    return errno;
}

/* Not execvp(): that hands what it cannot execute to sh, where a test program that was truncated
 * to nothing would pass. */
int launch_execute(const OsCommand *command)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    const char *name = command->argv[0];
    if (name == NULL || name[0] == '\0')
        return ENOENT;
    if (strchr(name, '/') != NULL)
        return execute(name, command);

    int outcome = ENOENT;
    size_t name_size = strlen(name) + 1;
    for (const char *folder = search_path(command->env);; folder++) {
        size_t length = strcspn(folder, ":");
        char path[PATH_MAX];
        if (length + 1 + name_size <= sizeof path) {
            char *end = (char *)memcpy(path, folder, length) + length;
            if (length > 0)
                *end++ = '/';
            memcpy(end, name, name_size);
            int error = execute(path, command);
            if (error == EACCES && access(path, F_OK) == 0)
                outcome = error;
            else if (error != EACCES && error != ENOENT && error != ENOTDIR && error != ELOOP)
                return error;
        }
        folder += length;
        if (*folder == '\0')
            return outcome;
    }
}
