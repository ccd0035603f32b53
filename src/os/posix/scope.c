/* The caller's side of a scope: it gives orders to a slot, and reads the command's output. */
#include "os/scope.h"

#include "os/posix/clock.h"
#include "os/posix/custody.h"
#include "os/posix/front.h"
#include "os/posix/held_locks.h"
#include "os/posix/launch.h"
#include "os/posix/slot.h"
#include "os/posix/system.h"
#include "os/posix/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 64 * 1024,
    SLOT_CHECK_MS = 1000,
};

/* The write end stays open here too: the end of a command is found by descent, and an end of file
 * would only cost a wake-up. */
typedef struct {
    int read_end, write_end; /* -1 when unused. */
    int owed;                /* Bytes written before the pending reply, and not yet delivered. */
} Pipe;

enum {
    PIPE_OUTPUT,
    PIPE_STDOUT,
    PIPE_COUNT,
};

struct OsScope {
    pthread_mutex_t mutex; /* For writing to the slot, and for the next three. */
    Slot slot;
    bool running;
    bool suspended;
    _Atomic int64_t give_up_at; /* 0, or when a slot that was told to end must have answered. */

    int no_input;
    bool attached;
    Pipe pipes[PIPE_COUNT];
    int next_pipe;
    bool reply_pending;
    Reply reply;
    char chunk[CHUNK_SIZE];
};

OsScope *os_scope_new(void)
{
    OsScope *scope = calloc(1, sizeof *scope);
    if (scope == NULL)
        abort();
    pthread_mutex_init(&scope->mutex, NULL);
    scope->no_input = -1;
    for (int i = 0; i < PIPE_COUNT; i++)
        scope->pipes[i] = (Pipe){-1, -1, 0};
    return scope;
}

static int pipe_open(Pipe *pipe)
{
    int ends[2];
    if (system_pipe(ends) != 0)
        return errno;
    (void)fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *pipe = (Pipe){ends[0], ends[1], 0};
    return 0;
}

static void release_streams(OsScope *scope)
{
    for (Pipe *pipe = scope->pipes; pipe < scope->pipes + PIPE_COUNT; pipe++) {
        if (pipe->read_end >= 0) {
            close(pipe->read_end);
            close(pipe->write_end);
        }
        *pipe = (Pipe){-1, -1, 0};
    }
    if (scope->attached)
        front_lend_terminal(false);
    scope->attached = false;
}

static int provide_streams(OsScope *scope, Order *order)
{
    if (order->command.attach) {
        for (int fd = 0; fd < STREAM_COUNT; fd++)
            order->descriptors[fd] = fd;
        order->terminal_group = front_group();
        scope->attached = true;
        front_lend_terminal(true);
        return 0;
    }
    if (scope->no_input < 0)
        scope->no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (scope->no_input < 0)
        return errno;
    Pipe *output = &scope->pipes[PIPE_OUTPUT];
    Pipe *standard = order->command.separate_stdout ? &scope->pipes[PIPE_STDOUT] : output;
    int error = pipe_open(output);
    if (error == 0 && standard != output)
        error = pipe_open(standard);
    order->descriptors[STDIN_FILENO] = scope->no_input;
    order->descriptors[STDOUT_FILENO] = standard->write_end;
    order->descriptors[STDERR_FILENO] = output->write_end;
    return error;
}

static int hand_to_slot(OsScope *scope, const Order *order)
{
    /* The second try is for a slot that was killed while idle. */
    int error = 0;
    for (int try = 0; try < 2; try++) {
        error = scope->slot.pid != 0 ? 0 : custody_open_slot(&scope->slot);
        if (error != 0 || order_send(scope->slot.socket, order))
            return error;
        error = errno;
        custody_close_slot(&scope->slot);
    }
    return error;
}

void os_scope_start(OsScope *scope, const OsCommand *command)
{
    custody_spare(command->spared, command->spared_count);
    Order order = {.kind = ORDER_START, .command = *command};
    int error = provide_streams(scope, &order);
    int *locks = order.descriptors + STREAM_COUNT;
    order.lock_count = held_locks_copy(locks, MOST_LOCKS);
    if (command->watch != NULL)
        locks[order.lock_count] = watch_channel(command->watch);

    pthread_mutex_lock(&scope->mutex);
    if (error == 0)
        error = hand_to_slot(scope, &order);
    scope->running = error == 0;
    scope->give_up_at = 0;
    if (scope->running && scope->suspended)
        (void)order_send(scope->slot.socket, &(Order){.kind = ORDER_SUSPEND, .value = 1});
    pthread_mutex_unlock(&scope->mutex);

    for (int i = 0; i < order.lock_count; i++)
        close(locks[i]);
    scope->reply_pending = error != 0;
    scope->reply = (Reply){.final = true, .exit = {.kind = OS_NOT_STARTED, .code = error}};
}

static void take_reply(OsScope *scope)
{
    Reply *reply = &scope->reply;
    if (!reply_receive(scope->slot.socket, reply))
        *reply = (Reply){.final = true, .retiring = true, .exit.kind = OS_LOST};
    if (reply->final) {
        pthread_mutex_lock(&scope->mutex);
        scope->running = false;
        pthread_mutex_unlock(&scope->mutex);
    }
    if (reply->retiring)
        custody_close_slot(&scope->slot);
    /* Only what is there now is owed: a daemon or a build server may go on writing for ever. */
    for (Pipe *pipe = scope->pipes; pipe < scope->pipes + PIPE_COUNT; pipe++) {
        if (pipe->read_end >= 0)
            (void)ioctl(pipe->read_end, FIONREAD, &pipe->owed);
    }
    scope->reply_pending = true;
}

static bool deliver_output(OsScope *scope, int index, OsScopeEvent *event)
{
    Pipe *pipe = &scope->pipes[index];
    ssize_t count = read(pipe->read_end, scope->chunk, sizeof scope->chunk);
    pipe->owed = count > 0 && count < pipe->owed ? pipe->owed - (int)count : 0;
    if (count <= 0)
        return false;
    event->kind = index == PIPE_STDOUT ? OS_SCOPE_STDOUT : OS_SCOPE_OUTPUT;
    event->bytes = scope->chunk;
    event->length = (size_t)count;
    return true;
}

static void deliver_reply(OsScope *scope, OsScopeEvent *event)
{
    for (int i = 0; i < PIPE_COUNT; i++) {
        if (scope->pipes[i].owed > 0 && deliver_output(scope, i, event))
            return;
    }
    scope->reply_pending = false;
    event->kind = scope->reply.final ? OS_SCOPE_ENDED : OS_SCOPE_EXITED;
    event->exit = scope->reply.exit;
    if (scope->reply.final)
        release_streams(scope);
}

void os_scope_wait(OsScope *scope, int timeout_ms, OsScopeEvent *event)
{
    *event = (OsScopeEvent){.kind = OS_SCOPE_QUIET};
    int64_t deadline = timeout_ms < 0 ? INT64_MAX : clock_now_ms() + timeout_ms;
    while (!scope->reply_pending && scope->running) {
        struct pollfd sources[] = {
            [PIPE_OUTPUT] = {scope->pipes[PIPE_OUTPUT].read_end, POLLIN},
            [PIPE_STDOUT] = {scope->pipes[PIPE_STDOUT].read_end, POLLIN},
            [PIPE_COUNT] = {scope->slot.socket, POLLIN},
        };
        (void)poll(sources, PIPE_COUNT + 1, clock_ms_until(deadline, SLOT_CHECK_MS));
        if (sources[PIPE_COUNT].revents != 0) {
            take_reply(scope);
            break;
        }
        int64_t now = clock_now_ms();
        int64_t give_up_at = scope->give_up_at;
        if (give_up_at != 0 && now > give_up_at)
            (void)kill(scope->slot.pid, SIGKILL);
        /* In turns, so that a flood on one cannot starve the other. */
        for (int turn = 0; turn < PIPE_COUNT; turn++) {
            scope->next_pipe = (scope->next_pipe + 1) % PIPE_COUNT;
            if (sources[scope->next_pipe].revents != 0 &&
                deliver_output(scope, scope->next_pipe, event))
                return;
        }
        if (now >= deadline)
            return;
    }
    deliver_reply(scope, event);
}

void os_scope_end(OsScope *scope, int grace_ms)
{
    pthread_mutex_lock(&scope->mutex);
    if (scope->running) {
        int64_t give_up_at = clock_now_ms() + grace_ms + 2 * (int64_t)KILL_PATIENCE_MS;
        if (scope->give_up_at == 0 || give_up_at < scope->give_up_at)
            scope->give_up_at = give_up_at;
        (void)kill(scope->slot.pid, SIGCONT); /* A test may have stopped its parent. */
        (void)order_send(scope->slot.socket, &(Order){.kind = ORDER_END, .value = grace_ms});
    }
    pthread_mutex_unlock(&scope->mutex);
}

void os_scope_suspend(OsScope *scope, bool suspended)
{
    pthread_mutex_lock(&scope->mutex);
    scope->suspended = suspended;
    if (scope->running)
        (void)order_send(scope->slot.socket, &(Order){.kind = ORDER_SUSPEND, .value = suspended});
    pthread_mutex_unlock(&scope->mutex);
}

void os_scope_request(OsScope *scope, const OsProcessPattern *who, OsRequest request)
{
    static const int signals[] = {
        [OS_REQUEST_QUIT] = SIGQUIT,
        [OS_REQUEST_ABORT] = SIGABRT,
        [OS_REQUEST_USER2] = SIGUSR2,
    };
    Order order = {
        .kind = ORDER_SIGNAL,
        .value = signals[request],
        .command = {.spared = who, .spared_count = who != NULL},
    };
    pthread_mutex_lock(&scope->mutex);
    if (scope->running)
        (void)order_send(scope->slot.socket, &order);
    pthread_mutex_unlock(&scope->mutex);
}

void os_scope_free(OsScope *scope)
{
    if (scope == NULL)
        return;
    custody_close_slot(&scope->slot);
    release_streams(scope);
    if (scope->no_input >= 0)
        close(scope->no_input);
    pthread_mutex_destroy(&scope->mutex);
    free(scope);
}
