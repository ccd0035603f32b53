#include "os/posix/launch.h"

#include "os/darwin/wards.h"
#include "os/posix/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void launch_prepare(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
}

/* No watch can be made here. */
int watch_channel(const struct OsWatch *watch)
{
    (void)watch;
    return -1;
}

static const char **with_guardians(const char *const *env, const char *guardians)
{
    size_t count = 0;
    while (env[count] != NULL)
        count++;
    const char **marked = (const char **)calloc(count + 2, sizeof *marked);
    if (marked == NULL)
        return NULL;
    const char **end = marked;
    *end++ = guardians;
    for (; *env != NULL; env++) {
        if (strncmp(*env, GUARDIANS_VARIABLE, strlen(GUARDIANS_VARIABLE)) != 0)
            *end++ = *env;
    }
    return marked;
}

static int become_command(const Order *order, const char *guardians)
{
    /* A session of its own marks even those orphans that clear their environment. */
    if (!order->command.attach)
        (void)setsid();
    else if (order->terminal_group > 0)
        (void)setpgid(0, order->terminal_group);
    int error = launch_take_streams_and_folder(order);
    if (error != 0)
        return error;
    OsCommand command = order->command;
    command.env = with_guardians(command.env, guardians);
    return command.env != NULL ? launch_execute(&command) : ENOMEM;
}

/* vfork() shares no memory here, so a failure comes back through a pipe that exec closes. */
int launch(const Order *order, pid_t *pid)
{
    const char *guardians = wards_variable();
    int failure[2];
    if (system_pipe(failure) != 0)
        return errno;
    *pid = fork();
    int error = *pid < 0 ? errno : 0;
    if (*pid == 0) {
        error = become_command(order, guardians);
        (void)write(failure[1], &error, sizeof error);
        _exit(127);
    }
    close(failure[1]);
    if (error == 0 && TEMP_FAILURE_RETRY(read(failure[0], &error, sizeof error)) > 0)
        (void)waitpid(*pid, NULL, 0);
    close(failure[0]);
    if (error == 0)
        wards_follow(*pid, !order->command.attach);
    return error;
}
