/* quarantine.h: a known flaky test that runs without blocking, until a date. */
#ifndef MODEL_QUARANTINE_H
#define MODEL_QUARANTINE_H

#include <glib.h>

typedef struct {
    char *test;  /* Its full name. */
    char *suite; /* NULL is any suite. */
    char *reason;
    char *until; /* "2027-03-01": the last day that it holds. */
    gboolean has_expired;
    char *place; /* "proctor.yaml:12:3" */
} Quarantine;

/* A list of Quarantine, which owns their text. */
GArray *quarantine_list_new(void);

#endif
