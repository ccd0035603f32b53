#include "os/linux/launch.h"

#include "os/linux/view.h"
#include "os/linux/watch_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_terminal;

void launch_prepare(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    /* Not sigaction(): it refuses the C library's own signals, which posix_spawn() ignores. */
    const uint64_t default_action[8] = {0};
    for (int number = 1; number < NSIG; number++)
        (void)syscall(SYS_rt_sigaction, number, default_action, NULL, NSIG / CHAR_BIT);

    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    has_terminal = terminal >= 0;
    if (has_terminal)
        close(terminal);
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
static int find_and_execute(const OsCommand *command)
{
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
            char *end = mempcpy(path, folder, length);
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

/* Runs in the slot's memory, so it may only make system calls. Returns only on failure. */
static __attribute__((noinline)) int become_command(const Order *order)
{
    if (order->command.attach) {
        if (order->terminal_group > 0)
            (void)setpgid(0, order->terminal_group);
    } else if (has_terminal) {
        (void)setsid();
    } else {
        (void)setpgid(0, 0);
    }
    int view_error = view_enter(&order->command.view);
    if (view_error != 0)
        return view_error;
    /* The last resort, for when all of proctor's processes are killed at once. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);

    for (int fd = 0; fd < STREAM_COUNT; fd++) {
        if (dup2(order->descriptors[fd], fd) < 0)
            return errno;
    }
    if (order->command.cwd != NULL && chdir(order->command.cwd) != 0)
        return errno;
    if (order->command.watch != NULL)
        watch_filter_install(order->descriptors[order_descriptor_count(order) - 1]);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return find_and_execute(&order->command);
}

int launch(const Order *order, pid_t *pid)
{
    static volatile int error;
    error = 0;
    /* NOLINTBEGIN(*vfork,*Vfork): fork() copies page tables, and posix_spawn() cannot do this. */
    pid_t child = vfork();
    if (child == 0) {
        error = become_command(order);
        _exit(127);
    }
    /* NOLINTEND(*vfork,*Vfork) */
    if (child < 0)
        return errno;
    if (error != 0)
        (void)waitpid(child, NULL, 0);
    *pid = child;
    return error;
}
