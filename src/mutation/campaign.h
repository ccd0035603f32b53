/* campaign.h: one run of mutants, as every engine shares it: the lab, the likely killers, and the
 * one place where a mutant gets its status. */
#ifndef MUTATION_CAMPAIGN_H
#define MUTATION_CAMPAIGN_H

#include "model/mutant.h"
#include "mutation/killers.h"
#include "mutation/lab.h"
#include "mutation/ledger.h"

#include <glib.h>

typedef struct {
    MutationResult *result;
    Lab *lab;
    Killers *killers;
    Ledger *ledger;
    gboolean by_test; /* Every test runs on every mutant. */

    GMutex lock;
    guint counts[MUTANT_STATUS_COUNT];
    /* Where trials are not sealed: the mutants (borrowed) noticed since tests last passed. One
     * before them may have broken something that the tests need. */
    GPtrArray *unproven;
    GHashTable *tests;    /* From "SUITE\nNAME" to its MutationTest, under `by_test`. */
    GHashTable *least_us; /* From a MutantFile to the least CPU time (gint64 *) of its trials. */
} Campaign;

/* Once the baseline stands. Gives the mutants that `ledger` knows their statuses. */
void campaign_begin(Campaign *campaign);
/* Closes the lab and the ledger. */
void campaign_end(Campaign *campaign);

/* The rest are for any thread. */

/* Gives the mutant the status that follows from its trial, and records that. */
void campaign_settle(Campaign *campaign, guint worker, Mutant *mutant, const Trial *trial);
/* The same for a result from a sealed lab that is no trial's. */
void campaign_enter(Campaign *campaign, Mutant *mutant, const LedgerEntry *entry);
/* For a status that no trial of the mutant itself shows. Copies `reason`. */
void campaign_decide(Campaign *campaign, Mutant *mutant, MutantStatus status, const char *reason);

/* A trial of `file` with `content`, in which warnings are not fatal. `request` has no edits. */
Trial *campaign_try(Campaign *campaign, guint worker, const MutantFile *file, GBytes *content,
                    const TrialRequest *request);
/* What the tests are known to take once `file` is edited, since some tools compile as they test. */
gint64 campaign_extra_cpu(Campaign *campaign, const MutantFile *file);

/* The mutants (borrowed) that have `status`. Not while trials run. */
GPtrArray *campaign_select(const Campaign *campaign, MutantStatus status);
void campaign_tally(Campaign *campaign, GString *line);

#endif
