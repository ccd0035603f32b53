/* mill.h: what the stages of the schemata engine share, once there is a woven build. */
#ifndef MUTATION_SCHEMATA_MILL_H
#define MUTATION_SCHEMATA_MILL_H

#include "mutation/campaign.h"
#include "mutation/schemata/fabric.h"

#include <glib.h>

/* A `why_naive`. Woven code is slower. */
extern const char mill_may_not_end[];

typedef enum {
    GATE_UNKNOWN,
    GATE_OPEN,
    GATE_SHUT,
} Gate;

typedef struct {
    Campaign *campaign;
    Fabric *fabric;
    GPtrArray *
        *footprints; /* For each counter: NULL, or the Footprint * of the woven run that have it. */
    gint64 total_hits;

    GMutex gate_lock;
    /* Gate: whether the tests pass with no mutant, and whether a mutant can make them fail. */
    gint passes, fails;
} Mill;

/* The data of a LabBatch. */
typedef struct {
    Mill *mill;
    const GPtrArray *items;
} MillWork;

static inline Mutant *mill_mutant(const Mill *mill, const Strand *strand)
{
    return mill->campaign->result->mutants->pdata[strand->number];
}

/* For a status that no run of the mutant shows. */
static inline void mill_decide(Mill *mill, Mutant *mutant, MutantStatus status, const char *reason)
{
    mutant->engine = MUTANT_ENGINE_SCHEMATA;
    mutant->why_naive = NULL;
    campaign_decide(mill->campaign, mutant, status, reason);
}

#endif
