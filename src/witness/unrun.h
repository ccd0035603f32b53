/* unrun.h: the tests in source that no suite runs, or that history has no run of. */
#ifndef WITNESS_UNRUN_H
#define WITNESS_UNRUN_H

#include "store/history.h"
#include "witness/sources.h"

typedef enum {
    UNRUN_IN_NO_SUITE,
    UNRUN_FILTERED_OUT, /* By the `filter` of every suite that has it. */
    UNRUN_PASSED_OVER,  /* It is due in a suite whose recorded runs lack it. */
    UNRUN_NOT_YET,      /* Its suite has not run, or may leave it out on purpose. */
    UNRUN_REASON_COUNT,
} UnrunReason;

typedef struct {
    const SourceTest *test;
    const Suite *suite; /* NULL if it is in none. */
    UnrunReason reason;
} UnrunTest;

/* Gives UnrunTest, in the order of the source. `history` may be NULL. Left out are tests whose name
 * or existence depends on the run, and those that a command which names no tests may have run. */
GArray *unrun_find(Sources *sources, const History *history);

#endif
