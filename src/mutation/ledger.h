/* ledger.h: each mutant's result as it comes, so that an interrupted run can resume. One that
 * cannot be read or written costs time, and changes no verdict. */
#ifndef MUTATION_LEDGER_H
#define MUTATION_LEDGER_H

#include "base/json.h"
#include "base/json_writer.h"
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

/* NULL if `json`, which may be NULL, holds none. */
LedgerEntry *ledger_entry_read(const Json *json);
void ledger_entry_free(LedgerEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LedgerEntry, ledger_entry_free)
/* As members of the open object. */
void ledger_entry_put(JsonWriter *json, const LedgerEntry *entry);

/* `key` must cover all that the results depend on. With `is_fresh`, earlier ones are dropped. */
Ledger *ledger_open(const char *root, guint64 key, gboolean is_fresh);
/* It stays on the disk only with `keeps`. */
void ledger_close(Ledger *ledger, gboolean keeps);

/* Whether an interrupted run had left results in it. */
gboolean ledger_has_resumed(const Ledger *ledger);
/* What that run or this one recorded, or NULL. */
const LedgerEntry *ledger_find(const Ledger *ledger, const Mutant *mutant);
/* What is added reaches the disk with the next commit. */
void ledger_add(Ledger *ledger, const Mutant *mutant, const LedgerEntry *entry);
void ledger_commit(Ledger *ledger);

#endif
