/* crossing.h: decides whether what a process attempts crosses a boundary of its suite. */
#ifndef ENGINE_GUARDS_CROSSING_H
#define ENGINE_GUARDS_CROSSING_H

#include "model/boundary.h"

#include <glib.h>

typedef struct {
    guint forbidden;    /* Boundary bits. */
    char **allow;       /* As in Suite, with variables expanded; ends in NULL. */
    const char *root;   /* What relative patterns start from. */
    const char *runner; /* Its name. */
} BoundaryRules;

typedef struct {
    Boundary boundary;
    char *deed;    /* What follows "tried to": "start curl". */
    char *pattern; /* What `allow` would need. */
    char *detail;
} Crossing;

void crossing_free(Crossing *crossing); /* Accepts NULL. */

/* Follows the processes of one step, on one thread. `rules` must outlive it. */
typedef struct Border Border;
Border *border_new(const BoundaryRules *rules);
/* NULL if the attempt may go on. */
Crossing *border_check(Border *border, const OsAttempt *attempt);
/* Frees it. Only now is it known whether a test forked a process that never became a program; if
 * so, that is the result. */
Crossing *border_close(Border *border);

#endif
