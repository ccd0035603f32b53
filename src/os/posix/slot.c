#include "os/posix/slot.h"

#include "os/leftovers.h"
#include "os/posix/clock.h"
#include "os/posix/family.h"
#include "os/posix/launch.h"
#include "os/posix/sampler.h"
#include "os/posix/system.h"
#include "os/posix/wire.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
    LINGER_MS = 200,       /* What a command leaves may take this long to finish by itself, */
    BUSY_LINGER_MS = 1000, /* or this long if it is at work, as on a loaded machine. */
    RECHECK_MS = 20,
    STOP_ROUNDS = 20,
};

typedef enum {
    PHASE_RUNNING,
    PHASE_KEEPING,   /* The command is over, and what it left is wanted. */
    PHASE_LINGERING, /* The command is over, and what it left has until the deadline. */
    PHASE_ENDING,    /* All were asked to end, and are killed from the deadline on. */
} Phase;

typedef struct {
    const OsCommand *command;
    pid_t leader;
    bool leader_over;
    Phase phase;
    int64_t phase_began, deadline;
    bool suspended;
    bool spares_none;
    bool abandoned; /* The socket closed. */
    Sampler sampler;
    OsExit exit;
} Watch;

static int child_signals;

static bool is_spared(const Process *process, const void *data)
{
    const Watch *watch = data;
    bool is_leader = process->pid == watch->leader && !watch->leader_over;
    return !is_leader && !watch->spares_none &&
           process_matches(process, watch->command->spared, watch->command->spared_count);
}

static void enter_phase(Watch *watch, Phase phase, int length_ms)
{
    watch->phase = phase;
    watch->phase_began = clock_now_ms();
    watch->deadline = watch->phase_began + length_ms;
}

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_usec;
}

/* Returns whether any child remains. As all orphans come here, no child means no descendant. */
static bool reap(Watch *watch)
{
    for (;;) {
        int status;
        struct rusage usage;
        pid_t pid = wait4(-1, &status, WNOHANG | WAIT_FOR_ANY_KIND, &usage);
        if (pid <= 0)
            return pid == 0 || process_has_wards();
        OsExit *exit = &watch->exit;
        exit->cpu_us += microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
        sampler_add_peak(&watch->sampler, (int64_t)usage.ru_maxrss * RESIDENT_UNIT);
        /* A child that asked to be traced also reports its stops. */
        if (pid == watch->leader && !watch->leader_over && !WIFSTOPPED(status)) {
            watch->leader_over = true;
            exit->kind = WIFEXITED(status) ? OS_EXITED : OS_SIGNALLED;
            exit->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
        }
    }
}

static void begin_ending(Watch *watch, int grace_ms)
{
    if (watch->phase == PHASE_ENDING) {
        if (clock_now_ms() + grace_ms < watch->deadline)
            enter_phase(watch, PHASE_ENDING, grace_ms);
        return;
    }
    enter_phase(watch, PHASE_ENDING, grace_ms);
    watch->suspended = false;
    if (grace_ms > 0) {
        Family family = family_find(is_spared, watch);
        family_ask_to_end(&family);
        family_clear(&family);
    }
}

static bool any_in_state(const Family *family, const char *states)
{
    for (size_t i = 0; i < family->count; i++) {
        if (strchr(states, family->members[i].state) != NULL)
            return true;
    }
    return false;
}

static void suspend(Watch *watch, bool suspended)
{
    if (watch->phase == PHASE_ENDING || watch->suspended == suspended)
        return;
    watch->suspended = suspended;
    /* A process may fork between being seen and being stopped, so look again. */
    bool again = true;
    for (int round = 0; again && round < STOP_ROUNDS; round++) {
        Family family = family_find(is_spared, watch);
        family_signal(&family, suspended ? SIGSTOP : SIGCONT);
        again = suspended && any_in_state(&family, "RSD");
        family_clear(&family);
    }
    if (watch->phase == PHASE_LINGERING)
        enter_phase(watch, PHASE_LINGERING, LINGER_MS);
}

static void signal_matching(const Watch *watch, const Order *order)
{
    const OsCommand *who = &order->command;
    Family family = family_find(is_spared, watch);
    for (size_t i = 0; i < family.count; i++) {
        const Process *member = &family.members[i];
        if (who->spared_count == 0 || process_matches(member, who->spared, who->spared_count))
            process_signal(member, order->value);
    }
    family_clear(&family);
}

static void obey(Watch *watch)
{
    Order order;
    if (!order_receive(SLOT_SOCKET, &order)) {
        watch->abandoned = true;
        begin_ending(watch, DEFAULT_GRACE_MS);
        return;
    }
    if (order.kind == ORDER_END)
        begin_ending(watch, order.value);
    else if (order.kind == ORDER_SUSPEND)
        suspend(watch, order.value != 0);
    else if (order.kind == ORDER_SIGNAL)
        signal_matching(watch, &order);
    free(order.storage);
}

static void name_leftovers(const Family *family, OsExit *exit)
{
    for (size_t i = 0; i < family->count; i++) {
        if (family->members[i].state != 'Z')
            leftovers_add(exit, family->members[i].name, family->members[i].pid);
    }
}

/* Acts on the deadline. Returns false when nothing is left that can or may be ended. */
static bool press_on(Watch *watch)
{
    int64_t now = clock_now_ms();
    bool due = now >= watch->deadline;
    if (!due && watch->command->spared_count == 0)
        return true;

    Family family = family_find(is_spared, watch);
    bool remain = family.count > 0 || !family.some_exempt;
    if (due && watch->phase == PHASE_ENDING) {
        family_kill(&family, watch->command->attach ? 0 : watch->leader);
        remain = remain && now < watch->deadline + KILL_PATIENCE_MS;
    } else if (due &&
               (now >= watch->phase_began + BUSY_LINGER_MS || !any_in_state(&family, "RD"))) {
        name_leftovers(&family, &watch->exit);
        begin_ending(watch, DEFAULT_GRACE_MS);
    }
    family_clear(&family);
    return remain;
}

/* Without its listener, a watched build server could not start a compiler or open a socket, and
 * would fail the next build. Returns whether there is now more to end. */
static bool end_watched_servers(Watch *watch)
{
    if (watch->command->watch == NULL || watch->spares_none)
        return false;
    watch->spares_none = true;
    begin_ending(watch, DEFAULT_GRACE_MS);
    return true;
}

static void await_news(Watch *watch, int timeout_ms)
{
    struct pollfd sources[] = {
        {.fd = child_signals, .events = POLLIN},
        {.fd = watch->abandoned ? -1 : SLOT_SOCKET, .events = POLLIN},
    };
    if (poll(sources, 2, timeout_ms) <= 0)
        return;
    if (sources[0].revents != 0)
        (void)system_signals_next(child_signals, &(bool){false});
    if (sources[1].revents != 0)
        obey(watch);
}

/* Returns how long the next sample can wait. A negative limit means that nobody asks for any. */
static int watch_memory(Watch *watch)
{
    if (watch->suspended || watch->exit.over_memory_limit || watch->command->memory_limit < 0)
        return -1;
    int wait_ms = sampler_sample_if_due(&watch->sampler, is_spared, watch);
    const OsCommand *command = watch->command;
    if (command->memory_limit == 0 ||
        sampler_peak(&watch->sampler, command->memory_figure) <= command->memory_limit)
        return wait_ms;
    watch->exit.over_memory_limit = true;
    begin_ending(watch, 0);
    return 0;
}

static bool report(Watch *watch, Reply reply)
{
    reply.exit = watch->exit;
    sampler_report(&watch->sampler, &reply.exit);
    return reply_send(SLOT_SOCKET, &reply);
}

/* Returns whether the slot is left with no child. */
static bool supervise(Watch *watch)
{
    sampler_begin(&watch->sampler, watch->command, watch->leader);
    await_news(watch, watch_memory(watch));
    while (reap(watch)) {
        if (watch->leader_over && watch->phase == PHASE_RUNNING) {
            bool keep = watch->command->keep_leftovers;
            enter_phase(watch, keep ? PHASE_KEEPING : PHASE_LINGERING, LINGER_MS);
            if (keep)
                (void)report(watch, (Reply){0});
        }
        int sample_ms = watch_memory(watch);
        bool pressing = watch->phase >= PHASE_LINGERING && !watch->suspended;
        if (pressing && !press_on(watch) && !end_watched_servers(watch))
            return !reap(watch);
        await_news(watch, pressing ? RECHECK_MS : sample_ms);
    }
    if (watch->command->keep_leftovers && watch->phase == PHASE_RUNNING)
        (void)report(watch, (Reply){0});
    return true;
}

/* A debugger that was killed leaves the terminal raw, and given to a group that is gone. */
static void take_terminal_back(int terminal, pid_t group, const struct termios *modes)
{
    pid_t holder = tcgetpgrp(terminal);
    if (holder > 0 && getpgid(holder) < 0 && kill(-holder, 0) != 0)
        (void)tcsetpgrp(terminal, group);
    if (tcgetpgrp(terminal) == group)
        (void)tcsetattr(terminal, TCSANOW, modes);
}

/* Returns whether the slot can take another command. One that is left with build servers cannot:
 * it would not know their orphans from the next command's. */
static bool run(const Order *order)
{
    int input = order->descriptors[STDIN_FILENO];
    struct termios modes;
    bool lends_terminal = order->command.attach && tcgetattr(input, &modes) == 0;

    Watch watch = {.command = &order->command, .exit.kind = OS_LOST};
    int error = launch(order, &watch.leader);
    if (error != 0)
        watch.exit = (OsExit){.kind = OS_NOT_STARTED, .code = error};
    bool childless = error != 0 || supervise(&watch);

    if (lends_terminal)
        take_terminal_back(input, order->terminal_group, &modes);
    bool heard = report(&watch, (Reply){.final = true, .retiring = !childless});
    sampler_clear(&watch.sampler);
    for (int i = 0; i < order_descriptor_count(order); i++)
        close(order->descriptors[i]);
    return heard && childless;
}

_Noreturn void slot_serve(void)
{
    launch_prepare();
    (void)setpgid(0, 0);
    system_set_name(SLOT_NAME);
    process_adopt_orphans();
    system_close_from(SLOT_SOCKET + 1);
    (void)fcntl(SLOT_SOCKET, F_SETFD, FD_CLOEXEC);
    sampler_open_slot();

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    child_signals = system_signals_open(&child_signal);

    bool serving = child_signals >= 0;
    Order order;
    while (serving && order_receive(SLOT_SOCKET, &order)) {
        /* Any other order was meant for a command that has just ended. */
        if (order.kind == ORDER_START)
            serving = run(&order);
        free(order.storage);
    }
    sampler_close_slot();
    _exit(0);
}
