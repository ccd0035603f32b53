/* ledger.h: each mutant's result as it comes, so that an interrupted run can resume. One that
 * cannot be read or written costs time, and changes no verdict. */
#ifndef MUTATION_LEDGER_H
#define MUTATION_LEDGER_H

#include "model/mutant.h"

#include <glib.h>

typedef struct Ledger Ledger;

typedef struct {
    MutantStatus status;
    const char *reason;
    GPtrArray *killers; /* Pairs of char *: a suite's id, then a case's name. */
    gint64 duration_us;
    MutantEngine engine;
} LedgerEntry;

/* `key` must cover all that the results depend on. With `is_fresh`, earlier ones are dropped. */
Ledger *ledger_open(const char *root, guint64 key, gboolean is_fresh);
/* It stays on the disk only with `keeps`. */
void ledger_close(Ledger *ledger, gboolean keeps);

/* What an earlier run recorded, or NULL. */
const LedgerEntry *ledger_find(const Ledger *ledger, const Mutant *mutant);
/* What is added reaches the disk with the next commit. */
void ledger_add(Ledger *ledger, const Mutant *mutant, const LedgerEntry *entry);
void ledger_commit(Ledger *ledger);

#endif
