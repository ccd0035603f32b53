#include "os/keeper.h"

#include "os/posix/custody.h"
#include "os/posix/family.h"
#include "os/posix/front.h"
#include "os/posix/sampler.h"
#include "os/posix/slot.h"
#include "os/posix/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* One byte at a time goes over the link: a signal's number to the keeper, and whether the terminal
 * is lent, or DETACHED, to the front. */
enum {
    DETACHED = 2
};
static int link_socket = -1;
static bool front_is_gone;
static int signals = -1;
static int wakeups[2] = {-1, -1};
static pid_t job_group;
static sigset_t watched, ignored_at_start;

static void tell(int value)
{
    (void)send(link_socket, &(unsigned char){value}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

pid_t front_group(void)
{
    return job_group != 0 ? job_group : getpgrp();
}

void front_lend_terminal(bool lent)
{
    if (link_socket >= 0)
        tell(lent);
}

static void watch_signals(sigset_t *previous_mask)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    sigemptyset(&watched);
    sigemptyset(&ignored_at_start);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored_at_start, numbers[i]);
        sigaddset(&watched, numbers[i]);
    }
    (void)signal(SIGCHLD, SIG_DFL);
    sigaddset(&watched, SIGCHLD);
    sigprocmask(SIG_BLOCK, &watched, previous_mask);
    signals = system_signals_open(&watched);
}

/* Returns the next signal that is meant for proctor, or 0. nohup ignores SIGHUP, and a script
 * ignores the keyboard for what it starts with `&`; a kill command is still meant. */
static int next_signal(bool terminal_is_lent)
{
    bool from_terminal = false;
    for (int number; (number = system_signals_next(signals, &from_terminal)) != 0;) {
        bool was_ignored = sigismember(&ignored_at_start, number) == 1;
        bool typed = (number == SIGINT || number == SIGQUIT) && from_terminal;
        bool unwanted = typed ? was_ignored || terminal_is_lent
                              : was_ignored && (number == SIGHUP || number == SIGTSTP);
        if (!unwanted && number != SIGCHLD)
            return number;
    }
    return 0;
}

/* By SIGTSTP, which the kernel drops when no shell is there to continue us. */
static void stop_until_continued(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    (void)raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
}

/* Returns false if the keeper has detached, and otherwise sets the child's wait status. */
static bool relay_until_exit(pid_t child, int *status)
{
    bool lent = false;
    struct pollfd sources[] = {{signals, POLLIN}, {link_socket, POLLIN}};
    for (bool has_exited = false; !has_exited;) {
        has_exited = waitpid(child, status, WNOHANG) != 0;
        (void)poll(sources, 2, has_exited ? 0 : -1);
        /* The Ctrl-C that ended a command is read after the news that it ended. */
        bool was_lent = lent;
        unsigned char news;
        ssize_t count;
        while ((count = recv(link_socket, &news, 1, MSG_DONTWAIT)) > 0) {
            if (news == DETACHED)
                return false;
            lent = news != 0;
            was_lent |= lent;
        }
        if (count == 0 || errno != EAGAIN)
            sources[1].fd = -1;
        for (int number; !has_exited && (number = next_signal(was_lent)) != 0;) {
            tell(number);
            if (number == SIGTSTP) {
                stop_until_continued();
                tell(SIGCONT);
            }
        }
    }
    return true;
}

/* Slots that lost their keeper need their own grace first. */
static void end_what_the_keeper_left(void)
{
    custody_end_strays(2 * DEFAULT_GRACE_MS);
}

/* After `proctor > >(tee log)` the front has children that it did not start, and could not tell
 * their orphans from the keeper's. A process in between then inherits in its place. Returns in the
 * keeper. */
static void fork_keeper_below_heir(void)
{
    process_adopt_orphans();
    pid_t keeper = fork();
    if (keeper == 0)
        return;
    system_close_from(STDERR_FILENO + 1);
    int status = SIGKILL;
    if (keeper > 0)
        (void)waitpid(keeper, &status, 0);
    end_what_the_keeper_left();
    if (WIFSIGNALED(status)) {
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        (void)signal(WTERMSIG(status), SIG_DFL);
        (void)raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

static void silence_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        (void)dup2(nothing, stream);
    close(nothing);
}

/* A caller that reads to the end of our output must not wait for the first slot. */
static void begin_custody_in_silence(void)
{
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, SLOT_SOCKET + 1);
    int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, SLOT_SOCKET + 1);
    silence_streams();
    custody_begin();
    (void)dup2(output, STDOUT_FILENO);
    (void)dup2(errors, STDERR_FILENO);
    close(output);
    close(errors);
}

void os_keeper_detach(void)
{
    silence_streams();
    front_is_gone = true;
    tell(DETACHED);
}

static void become_keeper(const OsKeeperOptions *options)
{
    /* Only a member of the user's session can hand on the terminal. From the background, it may
     * write there only while it ignores SIGTTOU. */
    if (options->attach) {
        (void)setpgid(0, 0);
        (void)signal(SIGTTOU, SIG_IGN);
    } else {
        (void)setsid();
    }
    system_set_name("proctor-keeper");
    signals = system_signals_inherit(signals, &watched);
    if (options->detach)
        begin_custody_in_silence();
    else
        custody_begin();
}

OsKeeperRole os_keeper_split(const OsKeeperOptions *options, int *code)
{
    /* The run will outlive the caller, and must not keep its pipes and locks open. */
    if (options->detach)
        system_close_from(STDERR_FILENO + 1);
    *code = custody_prepare();
    if (*code != 0)
        return OS_KEEPER_FAILED;
    sampler_prepare_run();
    job_group = getpgrp();
    bool has_strangers = family_exists();
    if (!has_strangers)
        process_adopt_orphans();
    sigset_t previous_mask;
    watch_signals(&previous_mask);
    (void)fflush(NULL);

    int ends[2];
    pid_t child = -1;
    if (signals >= 0 && system_pipe(wakeups) == 0 && fcntl(wakeups[1], F_SETFL, O_NONBLOCK) == 0 &&
        system_socket_pair(ends) == 0)
        child = fork();
    if (child < 0) {
        *code = errno;
        sigprocmask(SIG_SETMASK, &previous_mask, NULL);
        return OS_KEEPER_FAILED;
    }
    link_socket = ends[child == 0];
    close(ends[child != 0]);
    if (child == 0) {
        if (has_strangers && !options->detach)
            fork_keeper_below_heir();
        become_keeper(options);
        return OS_KEEPER_IS_SELF;
    }

    int status = 0;
    if (!relay_until_exit(child, &status))
        return OS_KEEPER_EXITED;
    if (!has_strangers)
        end_what_the_keeper_left();
    *code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    return WIFEXITED(status) ? OS_KEEPER_EXITED : OS_KEEPER_KILLED;
}

/* Returns a signal's number, or 0. */
static int await_signal(int timeout_ms)
{
    struct pollfd sources[] = {
        {front_is_gone ? -1 : link_socket, POLLIN},
        {signals, POLLIN},
        {wakeups[0], POLLIN},
    };
    if (poll(sources, 3, timeout_ms) <= 0)
        return 0;
    if (sources[0].revents != 0) {
        unsigned char number;
        front_is_gone = recv(link_socket, &number, 1, 0) <= 0;
        return front_is_gone ? SIGKILL : number;
    }
    if (sources[1].revents != 0) {
        /* Only the front says when to suspend, as only it learns when to resume. */
        int number = next_signal(false);
        return number != SIGTSTP ? number : 0;
    }
    char heard[256];
    (void)!read(wakeups[0], heard, sizeof heard);
    return 0;
}

OsKeeperEvent os_keeper_wait(int timeout_ms, int *signal_number)
{
    static bool suspended;
    static int postponed;
    int number = postponed != 0 ? postponed : await_signal(timeout_ms);
    postponed = 0;
    if (number == 0)
        return OS_KEEPER_QUIET;
    if (number == SIGTSTP) {
        suspended = true;
        return OS_KEEPER_SUSPEND;
    }
    if (number == SIGCONT || suspended) {
        suspended = false;
        postponed = number != SIGCONT ? number : 0;
        return OS_KEEPER_RESUME;
    }
    *signal_number = number;
    return OS_KEEPER_INTERRUPT;
}

void os_keeper_wake(void)
{
    (void)!write(wakeups[1], "", 1);
}
