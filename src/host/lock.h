/* lock.h: locks across the processes and users of one machine, served in the order asked for.
 *
 * A lock lasts until it is released, or until its holder has died and the commands that it started
 * meanwhile have been ended. No deadlock arises if the machine is asked for before any name, with
 * no share of it held, and if all names are asked for at once. */
#ifndef HOST_LOCK_H
#define HOST_LOCK_H

#include "host/ticket.h"

#include <glib.h>

/* Holds the keys of the locks that a process runs inside, parted by spaces. */
#define LOCK_KEYS_VARIABLE "PROCTOR_LOCK_KEYS"

typedef struct Lock Lock;

typedef struct {
    TicketKind kind;
    char *const *names; /* For TICKET_NAMES: at least one. */
    const char *key;    /* From lock_new_key(). */
    const char *root, *run;
    const char *suite; /* May be NULL. */
} LockRequest;

char *lock_new_key(void);
/* The value of LOCK_KEYS_VARIABLE for what runs inside the lock `key`. `outer` may be NULL. */
char *lock_add_key(const char *outer, const char *key);

/* Joins the queue, and does not wait. A run that is nested in a holder shares what that holds. */
Lock *lock_request(const LockRequest *request, GError **error);
void lock_release(Lock *lock); /* Or leaves the queue. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_release)

typedef enum {
    LOCK_GRANTED,
    LOCK_WAITING,
    LOCK_DEADLOCKED, /* Two nested runs each want what the other's outer run holds. */
} LockState;

/* Cheap while nothing changes, so ask every few milliseconds. Unless it is granted, `*obstacle`
 * (borrowed until the next call) is such as "the lock 'a', held by ...". */
LockState lock_poll(Lock *lock, const char **obstacle);

#endif
