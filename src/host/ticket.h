/* ticket.h: one request for locks, as every run on the machine can read it in the lock folder. */
#ifndef HOST_TICKET_H
#define HOST_TICKET_H

#include "os/board.h"

#include <glib.h>

typedef enum {
    TICKET_RUN,     /* A share of the machine, which every run takes. */
    TICKET_MACHINE, /* All of the machine. */
    TICKET_NAMES,   /* Named locks, all at once. */
} TicketKind;

/* No field is NULL. */
typedef struct {
    char *file; /* Its name in the folder. Tickets are served in the order of these. */
    TicketKind kind;
    char **names;
    char *key;    /* What runs that are nested in its holder know it by. */
    char **outer; /* The keys of the tickets that its own run is nested in. */
    char *user, *root, *run;
    char *suite; /* Empty when it is for the whole run. */
    gint64 pid;
    gint64 since_us; /* Since 1970: when it was granted, or else asked for. */
    gboolean is_granted;
} Ticket;

void ticket_free(Ticket *ticket); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ticket, ticket_free)

/* Without `create`, a missing folder gives NULL and no error. */
OsBoard *tickets_open_folder(gboolean create, GError **error);

/* The live tickets (Ticket *), in order. `rival_of`, if given, may leave out those that cannot
 * stand in its way. */
GPtrArray *tickets_read(OsBoard *board, const Ticket *rival_of, GError **error);

/* Puts the ticket behind every live one that it could clash with, and sets its `file`. `*tickets`
 * gets what tickets_read() gave at that moment. */
OsNotice *ticket_post(OsBoard *board, Ticket *ticket, GPtrArray **tickets, GError **error);
void ticket_mark_granted(OsNotice *notice);

/* Whether the two cannot be held at once. */
gboolean tickets_clash(const Ticket *one, const Ticket *other);

/* "the lock 'a'", "the locks 'a', 'b'" or "the machine". */
char *ticket_describe_locks(const Ticket *ticket);
/* "ann's run NAME in /src/app (suite hosted, pid 12) since 14:02:11" */
char *ticket_describe_owner(const Ticket *ticket);

#endif
