#include "mutation/schemata/schemata.h"

#include "base/diag.h"
#include "mutation/naive.h"
#include "mutation/probes.h"
#include "mutation/schemata/cold.h"
#include "mutation/schemata/hangs.h"
#include "mutation/schemata/warm.h"
#include "mutation/trial/hits.h"

const char mill_may_not_end[] = "only its own build can tell slow from endless";

struct Schemata {
    Fabric *fabric;
};

static gboolean lay(Lab *lab, gboolean is_sound, gpointer fabric)
{
    return is_sound ? fabric_mend(fabric, lab) : fabric_lay(fabric, lab);
}

Schemata *schemata_new(MutationResult *result, LabOptions *options)
{
    Schemata *schemata = g_new(Schemata, 1);
    Fabric *fabric = schemata->fabric = fabric_new(result, options->settings->root);
    if (options->mode != LAB_CONFINED)
        fabric_refuse(fabric, "a woven build needs private views");
    if (fabric_has_placed(fabric))
        options->stand_in = (LabStandIn){lay, fabric};
    return schemata;
}

void schemata_free(Schemata *schemata)
{
    if (schemata == NULL)
        return;
    fabric_free(schemata->fabric);
    g_free(schemata);
}

gboolean schemata_check(const Schemata *schemata, GError **error)
{
    if (fabric_has_placed(schemata->fabric))
        return TRUE;
    const Strand *first = schemata->fabric->strands;
    diag_set(error, "the schemata engine can serve no mutant; for %s, %s",
             first->mutant->file->path, first->refusal);
    return diag_next(error, "leave out --engine");
}

static void index_footprints(Mill *mill)
{
    const Fabric *fabric = mill->fabric;
    mill->footprints = g_new0(GPtrArray *, fabric->count);
    for (guint i = 0; i < fabric->trial->footprints->len; i++) {
        Footprint *footprint = fabric->trial->footprints->pdata[i];
        mill->total_hits += hits_sum(footprint->hits);
        for (guint n = 0; n < footprint->hits->len; n++) {
            guint counter = g_array_index(footprint->hits, Hit, n).counter;
            if (counter >= fabric->count)
                continue;
            if (mill->footprints[counter] == NULL)
                mill->footprints[counter] = g_ptr_array_new();
            g_ptr_array_add(mill->footprints[counter], footprint);
        }
    }
}

static gboolean is_reached(const Mill *mill, const Strand *strand)
{
    return strand->refusal == NULL && mill->footprints[strand->counter] != NULL;
}

static void find_inactive(Mill *mill)
{
    g_autoptr(GHashTable) active = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < mill->fabric->count; i++) {
        const Strand *strand = &mill->fabric->strands[i];
        /* A counter that stands for a whole function says nothing of a branch inside it. */
        const MutantBranch *branch = strand->mutant->branch;
        if (branch != NULL && is_reached(mill, strand) &&
            mill->fabric->strands[strand->counter].mutant->branch == branch)
            g_hash_table_add(active, (gpointer)branch);
    }
    probes_find_inactive(mill->campaign, active);
}

/* NULL if turning it on has the effect that building it would. */
static const char *find_obstacle(const Mill *mill, const Strand *strand)
{
    if (strand->refusal != NULL)
        return strand->refusal;
    const GPtrArray *footprints = mill->footprints[strand->counter];
    for (guint i = 0; footprints != NULL && i < footprints->len; i++) {
        FootprintKind kind = ((const Footprint *)footprints->pdata[i])->kind;
        if (kind != FOOTPRINT_TESTS)
            return kind == FOOTPRINT_BUILD ? "the build runs it"
                                           : "it runs in a process with an environment of its own";
    }
    return NULL;
}

typedef struct {
    GPtrArray *reached, *uncounted; /* Strand * */
    GPtrArray *silent;              /* Mutant *: those of files that counted nothing. */
} Piles;

static void sort_cloth(Mill *mill, const Cloth *cloth, const Piles *piles)
{
    gboolean has_counted = FALSE;
    for (guint i = 0; i < cloth->count; i++)
        has_counted |= is_reached(mill, &cloth->strands[i]);
    for (Strand *strand = cloth->strands; strand < cloth->strands + cloth->count; strand++) {
        Mutant *mutant = mill_mutant(mill, strand);
        mutant->why_naive = find_obstacle(mill, strand);
        if (mutant->status != MUTANT_PENDING)
            continue;
        if (fabric_is_uncompilable(mill->fabric, strand))
            mill_decide(mill, mutant, MUTANT_UNCOMPILABLE, mill->fabric->errors[strand->number]);
        else if (mutant->why_naive != NULL)
            continue;
        else if (is_reached(mill, strand))
            g_ptr_array_add(piles->reached, strand);
        else if (has_counted)
            g_ptr_array_add(piles->uncounted, strand);
        else
            g_ptr_array_add(piles->silent, mutant);
    }
}

/* Such a file may run where the runtime cannot write, as in a browser. */
static void settle_silent(Mill *mill, const GPtrArray *silent)
{
    g_autoptr(GHashTable) entered = probes_find_entered(mill->campaign, silent);
    for (guint i = 0; i < silent->len; i++) {
        Mutant *mutant = silent->pdata[i];
        if (!g_hash_table_contains(entered, mutant->file))
            mill_decide(mill, mutant, MUTANT_UNREACHED, NULL);
        else
            mutant->why_naive = "its file may run where nothing counts its hits";
    }
}

/* In one go and the longest first, so that no worker waits while another confirms a hang. */
static void try_the_rest(Mill *mill, const GPtrArray *built_tests, const GPtrArray *parties)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < mill->fabric->count; i++) {
        Mutant *mutant = mill_mutant(mill, &mill->fabric->strands[i]);
        if (mutant->status == MUTANT_PENDING && mutant->why_naive != NULL)
            g_ptr_array_insert(left, mutant->why_naive == mill_may_not_end ? 0 : -1, mutant);
    }
    LabBatch cold = {.count = parties->len, .work = cold_try, .data = &(MillWork){mill, parties}};
    LabBatch hangs = {.count = built_tests->len,
                      .work = hangs_try_built,
                      .data = &(MillWork){mill, built_tests},
                      .then = &cold};
    naive_try(mill->campaign, left, &hangs);
}

static void grind(Mill *mill)
{
    find_inactive(mill);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GPtrArray) uncounted = g_ptr_array_new();
    g_autoptr(GPtrArray) silent = g_ptr_array_new();
    for (guint i = 0; i < mill->fabric->cloth_count; i++)
        sort_cloth(mill, &mill->fabric->cloths[i], &(Piles){reached, uncounted, silent});
    settle_silent(mill, silent);
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    g_autoptr(GPtrArray) built_tests = g_ptr_array_new_with_free_func(built_test_free);
    warm_try(mill, reached, passed, doubtful, built_tests);
    g_autoptr(GPtrArray) parties = cold_form_parties(doubtful, passed, uncounted);
    try_the_rest(mill, built_tests, parties);
}

static void leave_all(Fabric *fabric, Campaign *campaign)
{
    fabric_refuse(fabric, fabric_differs);
    for (guint i = 0; i < fabric->count; i++)
        ((Mutant *)campaign->result->mutants->pdata[i])->why_naive = fabric->strands[i].refusal;
    probes_find_inactive(campaign, NULL);
}

void schemata_run(Schemata *schemata, Campaign *campaign)
{
    Fabric *fabric = schemata->fabric;
    if (fabric->trouble != NULL)
        lab_note(campaign->lab, "the woven build %s: %s",
                 fabric->trial != NULL ? "leaves out some code" : "is not used", fabric->trouble);
    if (fabric->trial == NULL) {
        leave_all(fabric, campaign);
        return;
    }
    Mill mill = {campaign, fabric};
    g_mutex_init(&mill.gate_lock);
    index_footprints(&mill);
    grind(&mill);
    for (guint i = 0; i < fabric->count; i++)
        g_clear_pointer(&mill.footprints[i], g_ptr_array_unref);
    g_free(mill.footprints);
    g_mutex_clear(&mill.gate_lock);
}
