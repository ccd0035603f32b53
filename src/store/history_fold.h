/* history_fold.h: the two changes that history undergoes. Each is made in memory, and in the
 * database if that is writable. */
#ifndef STORE_HISTORY_FOLD_H
#define STORE_HISTORY_FOLD_H

#include "store/history.h"

enum {
    HISTORY_RUNS_KEPT = 1000
};

typedef struct Folding Folding;

Folding *folding_begin(History *history);
/* A run that history has already is skipped. */
void folding_add(Folding *folding, const RunRecord *record);
void folding_end(Folding *folding);

/* Forgets the oldest runs once there are clearly too many, and the tests that only they had. */
void history_trim(History *history);

#endif
