#include "host/lock.h"

#include "os/neighbours.h"

#include <string.h>

enum {
    LOOK_AGAIN_US = 500000, /* The holder that a waiter names may have changed by then. */
};

struct Lock {
    OsBoard *board;
    OsNotice *notice;
    Ticket *own;
    LockState state;
    char *awaited; /* The file of the last ticket in its way. */
    char *obstacle;
    gint64 looked_at_us;
};

char *lock_new_key(void)
{
    return g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
}

char *lock_add_key(const char *outer, const char *key)
{
    return outer != NULL && *outer != '\0' ? g_strconcat(outer, " ", key, NULL) : g_strdup(key);
}

/* A run's name alone may be that of a run in another project, and does not say which of its suites
 * started this one. It serves where a wrapper has passed on nothing else. */
static char **outer_keys(OsBoard *board)
{
    const char *run = g_getenv("PROCTOR_RUN");
    const char *keys = g_getenv(LOCK_KEYS_VARIABLE);
    if (run == NULL || *run == '\0')
        return g_new0(char *, 1);
    if (keys != NULL)
        return g_strsplit(keys, " ", -1);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GPtrArray) tickets = tickets_read(board, NULL, NULL);
    for (guint i = 0; tickets != NULL && i < tickets->len; i++) {
        const Ticket *ticket = tickets->pdata[i];
        if (ticket->is_granted && strcmp(ticket->run, run) == 0)
            g_strv_builder_add(found, ticket->key);
    }
    return g_strv_builder_end(found);
}

static gboolean is_inside(const Ticket *inner, const Ticket *outer)
{
    return g_strv_contains((const char *const *)inner->outer, outer->key);
}

static gboolean must_yield(const Ticket *waiter, const Ticket *other)
{
    return (other->is_granted || strcmp(other->file, waiter->file) < 0) &&
           strcmp(other->file, waiter->file) != 0 && tickets_clash(waiter, other) &&
           !is_inside(waiter, other);
}

/* The waiters (borrowed) that cannot be served before the run around this one has let go, which in
 * turn waits for this one. They are passed by. */
static GPtrArray *find_stuck(const Ticket *own, const GPtrArray *tickets)
{
    GPtrArray *stuck = g_ptr_array_new();
    for (guint i = 0; own->outer[0] != NULL && i < tickets->len; i++) {
        Ticket *waiter = tickets->pdata[i];
        gboolean is_stuck = FALSE;
        for (guint k = 0; !waiter->is_granted && !is_stuck && k < tickets->len; k++) {
            const Ticket *other = tickets->pdata[k];
            /* A waiter that is nested itself may pass the same ones by. */
            is_stuck = must_yield(waiter, other) &&
                       (is_inside(own, other) ||
                        (waiter->outer[0] == NULL && g_ptr_array_find(stuck, other, NULL)));
        }
        if (is_stuck)
            g_ptr_array_add(stuck, waiter);
    }
    return stuck;
}

/* Of two that wait for each other, the later one gives up. */
static gboolean closes_circle(const Ticket *own, const Ticket *holder, const GPtrArray *stuck)
{
    for (guint i = 0; i < stuck->len; i++) {
        const Ticket *waiter = stuck->pdata[i];
        if (is_inside(waiter, holder) && strcmp(waiter->file, own->file) < 0)
            return TRUE;
    }
    return FALSE;
}

static char *describe_obstacle(const Ticket *own, const Ticket *first)
{
    g_autofree char *locks = ticket_describe_locks(own);
    g_autofree char *owner = ticket_describe_owner(first);
    const char *relation = first->kind == TICKET_RUN ? "in use by" : "held by";
    return g_strdup_printf("%s, %s %s", locks, first->is_granted ? relation : "first asked for by",
                           owner);
}

static void take_stock(Lock *lock, const GPtrArray *tickets)
{
    g_autoptr(GPtrArray) stuck = find_stuck(lock->own, tickets);
    const Ticket *named = NULL;
    const Ticket *last = NULL;
    for (guint i = 0; i < tickets->len && lock->state == LOCK_WAITING; i++) {
        const Ticket *other = tickets->pdata[i];
        if (!must_yield(lock->own, other) || g_ptr_array_find(stuck, other, NULL))
            continue;
        last = other;
        if (closes_circle(lock->own, other, stuck))
            lock->state = LOCK_DEADLOCKED;
        if (named == NULL || other->is_granted > named->is_granted ||
            lock->state == LOCK_DEADLOCKED)
            named = other;
    }
    if (last == NULL) {
        lock->state = LOCK_GRANTED;
        ticket_mark_granted(lock->notice);
        return;
    }
    g_free(lock->awaited);
    g_free(lock->obstacle);
    lock->awaited = g_strdup(last->file);
    lock->obstacle = describe_obstacle(lock->own, named);
    lock->looked_at_us = g_get_monotonic_time();
}

/* The environment first, since looking the name up may ask a directory server. */
static const char *user_name(void)
{
    return g_getenv("USER") != NULL ? g_getenv("USER") : g_get_user_name();
}

Lock *lock_request(const LockRequest *request, GError **error)
{
    g_autoptr(Lock) lock = g_new0(Lock, 1);
    lock->state = LOCK_WAITING;
    lock->board = tickets_open_folder(TRUE, error);
    if (lock->board == NULL)
        return NULL;
    lock->own = g_new(Ticket, 1);
    *lock->own = (Ticket){
        .kind = request->kind,
        .names = request->names != NULL ? g_strdupv((char **)request->names) : g_new0(char *, 1),
        .key = g_strdup(request->key),
        .outer = outer_keys(lock->board),
        .user = g_strdup(user_name()),
        .root = g_strdup(request->root),
        .run = g_strdup(request->run),
        .suite = g_strdup(request->suite != NULL ? request->suite : ""),
        .pid = os_own_pid(),
        .since_us = g_get_real_time(),
    };
    g_autoptr(GPtrArray) tickets = NULL;
    lock->notice = ticket_post(lock->board, lock->own, &tickets, error);
    if (lock->notice == NULL)
        return NULL;
    take_stock(lock, tickets);
    return g_steal_pointer(&lock);
}

void lock_release(Lock *lock)
{
    if (lock == NULL)
        return;
    os_notice_take_down(lock->notice);
    os_board_close(lock->board);
    ticket_free(lock->own);
    g_free(lock->awaited);
    g_free(lock->obstacle);
    g_free(lock);
}

LockState lock_poll(Lock *lock, const char **obstacle)
{
    if (lock->state == LOCK_WAITING &&
        (!os_board_is_live(lock->board, lock->awaited) ||
         g_get_monotonic_time() - lock->looked_at_us > LOOK_AGAIN_US)) {
        g_autoptr(GPtrArray) tickets = tickets_read(lock->board, lock->own, NULL);
        if (tickets != NULL)
            take_stock(lock, tickets);
    }
    *obstacle = lock->obstacle;
    return lock->state;
}
