/* wire.h: what a scope and its slot say to each other over a stream socket. Both ends are the same
 * executable, so structures travel as they are. Private to os/. */
#ifndef OS_POSIX_WIRE_H
#define OS_POSIX_WIRE_H

#include "os/scope.h"

#include <sys/types.h>

typedef enum {
    ORDER_START,
    ORDER_END,     /* `value` is the grace in milliseconds. */
    ORDER_SUSPEND, /* `value` is 1 to stop, or 0 to continue. */
    ORDER_SIGNAL,  /* `value` is the signal, for those that match `command.spared`, or for all. */
} OrderKind;

enum {
    STREAM_COUNT = 3,
    MOST_LOCKS = 64,
    MOST_DESCRIPTORS = STREAM_COUNT + MOST_LOCKS + 1,
};

typedef struct {
    OrderKind kind;
    int value;
    OsCommand command;
    /* For ORDER_START: */
    /* The command's standard input, output and error; then locks for the slot alone to hold; then
     * the channel of its watch, if it has one. */
    int descriptors[MOST_DESCRIPTORS];
    int lock_count;
    pid_t terminal_group; /* 0, or the user's job, which an attached command joins. */
    void *storage;        /* Of a received order: what `command` points into. */
} Order;

static inline int order_descriptor_count(const Order *order)
{
    return STREAM_COUNT + order->lock_count + (order->command.watch != NULL);
}

typedef struct {
    bool final;    /* Otherwise the command is over, and its leftovers are kept. */
    bool retiring; /* The slot exits next. */
    OsExit exit;
} Reply;

/* Each gives false once the other end is gone. */
bool order_send(int socket, const Order *order);
/* The caller frees `storage`, and closes `descriptors`. */
bool order_receive(int socket, Order *order);
bool reply_send(int socket, const Reply *reply);
bool reply_receive(int socket, Reply *reply);

#endif
