#include "os/posix/launch.h"

#include "os/linux/view.h"
#include "os/linux/watch_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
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
    int error = view_enter(&order->command.view);
    if (error != 0)
        return error;
    /* The last resort, for when all of proctor's processes are killed at once. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);

    error = launch_take_streams_and_folder(order);
    if (error != 0)
        return error;
    if (order->command.watch != NULL)
        watch_filter_install(order->descriptors[order_descriptor_count(order) - 1]);
    return launch_execute(&order->command);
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
