#include "mutation/schemata/cold.h"

#include "mutation/solo.h"

enum {
    /* Passing this limit proves nothing. It spares a loop the wait for the limit on time here,
     * since the naive engine will wait for that. */
    HIT_FACTOR = 100,
    HIT_MARGIN = 10000000,
    MOST_IN_A_PARTY = 64,
    MOST_UNCOUNTED = 4000, /* Their numbers must fit in one variable. */
};

static TrialRequest terms_for(const Mill *mill, const char *mutants)
{
    return (TrialRequest){
        .weave = {.mutants = mutants, .hit_limit = HIT_FACTOR * mill->total_hits + HIT_MARGIN}};
}

static gboolean agrees(const Mill *mill, const Trial *trial)
{
    if (trial->outcome != TRIAL_PASSED || trial->went_over || trial->by_first)
        return FALSE;
    g_autofree char *difference = trial_difference(lab_reference(mill->campaign->lab), trial);
    return difference == NULL;
}

/* Most runs show as much in passing, so this is asked only when none has yet. */
static gboolean pass_gate(Mill *mill, guint worker, gint *gate)
{
    if (g_atomic_int_get(gate) == GATE_OPEN)
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mill->gate_lock);
    if (g_atomic_int_get(gate) == GATE_UNKNOWN) {
        gboolean is_trap = gate == &mill->fails;
        TrialRequest request = terms_for(mill, is_trap ? "trap" : "");
        request.stops_early = TRUE;
        g_autoptr(Trial) trial = lab_try(mill->campaign->lab, worker, &request);
        gboolean is_open = is_trap ? trial->outcome != TRIAL_PASSED : agrees(mill, trial);
        g_atomic_int_set(gate, is_open ? GATE_OPEN : GATE_SHUT);
    }
    return g_atomic_int_get(gate) == GATE_OPEN;
}

static gboolean came_to(const Trial *trial, const Strand *strand)
{
    for (guint i = 0; i < trial->footprints->len; i++) {
        const GArray *hits = ((const Footprint *)trial->footprints->pdata[i])->hits;
        for (guint n = 0; n < hits->len; n++) {
            if (g_array_index(hits, Hit, n).counter == strand->counter)
                return TRUE;
        }
    }
    return FALSE;
}

/* NULL if the naive engine would come to the same outcome. */
static const char *find_doubt(Mill *mill, guint worker, const Strand *strand, const Trial *trial)
{
    if (trial->went_over || trial->spent_cpu || trial_failed_only_on_time(trial))
        return mill_may_not_end;
    if (trial->outcome == TRIAL_UNMEASURED || trial->outcome == TRIAL_NOT_BUILT)
        return "its woven run measured nothing";
    if (!came_to(trial, strand))
        return "its counter does not rise each time";
    if (trial->outcome == TRIAL_PASSED) {
        if (agrees(mill, trial))
            g_atomic_int_compare_and_exchange(&mill->passes, GATE_UNKNOWN, GATE_OPEN);
        return pass_gate(mill, worker, &mill->fails)
                   ? NULL
                   : "the woven tests pass even when a failure is forced";
    }
    if (!pass_gate(mill, worker, &mill->passes))
        return "the woven tests do not pass a second time";
    g_atomic_int_compare_and_exchange(&mill->fails, GATE_UNKNOWN, GATE_OPEN);
    return NULL;
}

static gboolean is_uncounted(const Mill *mill, const Strand *strand)
{
    return mill->footprints[strand->counter] == NULL;
}

static void conclude(Mill *mill, guint worker, const Strand *strand, const Trial *trial)
{
    Mutant *mutant = mill_mutant(mill, strand);
    if (is_uncounted(mill, strand) && !came_to(trial, strand) && trial->outcome == TRIAL_PASSED &&
        (trial->by_first || agrees(mill, trial))) {
        mill_decide(mill, mutant, MUTANT_UNREACHED, NULL);
        return;
    }
    mutant->why_naive = find_doubt(mill, worker, strand, trial);
    if (mutant->why_naive == NULL)
        campaign_settle(mill->campaign, worker, mutant, trial);
}

static void try_alone(Mill *mill, guint worker, const Strand *strand)
{
    const GPtrArray *footprints = mill->footprints[strand->counter];
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (guint i = 0; footprints != NULL && i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];
        if (footprint->suite != NULL)
            g_ptr_array_add(suites, footprint->suite);
    }
    g_autofree char *number = g_strdup_printf("%u", strand->number);
    TrialRequest terms = terms_for(mill, number);
    g_autoptr(Trial) trial = solo_try(mill->campaign, worker, strand->mutant, &terms, suites);
    conclude(mill, worker, strand, trial);
}

/* A failure says nothing of any one of them. Nor does a pass, of one that another kept the tests
 * from reaching. */
static void try_party(Mill *mill, guint worker, Strand *const *strands, guint count)
{
    if (count == 0 || lab_is_stopped(mill->campaign->lab))
        return;
    if (count == 1) {
        try_alone(mill, worker, strands[0]);
        return;
    }
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(numbers, i > 0 ? ",%u" : "%u", strands[i]->number);
    TrialRequest request = terms_for(mill, numbers->str);
    request.stops_early = TRUE;
    g_autoptr(Trial) trial = lab_try(mill->campaign->lab, worker, &request);
    gboolean passed = agrees(mill, trial);
    g_autofree Strand **left = g_new(Strand *, count);
    guint left_count = 0;
    for (guint i = 0; i < count; i++) {
        if (passed && came_to(trial, strands[i]) != is_uncounted(mill, strands[i]))
            conclude(mill, worker, strands[i], trial);
        else
            left[left_count++] = strands[i];
    }
    guint half = left_count < count ? 0 : count / 2;
    try_party(mill, worker, left, half);
    try_party(mill, worker, left + half, left_count - half);
}

void cold_try(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const MillWork *work = data;
    const GPtrArray *party = work->items->pdata[item];
    try_party(work->mill, worker, (Strand *const *)party->pdata, party->len);
}

static ByteRange ground_of(const Mutant *mutant)
{
    return mutant->function.end != 0    ? mutant->function
           : mutant->statement.end != 0 ? mutant->statement
                                        : mutant->range;
}

/* Two in one function may undo each other, and some weavers can turn on only one. */
static gboolean can_join(const GPtrArray *party, const Mutant *mutant)
{
    ByteRange own = ground_of(mutant);
    for (guint i = party->len; i-- > 0;) {
        const Mutant *other = ((const Strand *)party->pdata[i])->mutant;
        if (other->file == mutant->file && ground_of(other).start < own.end &&
            own.start < ground_of(other).end)
            return FALSE;
    }
    return TRUE;
}

GPtrArray *cold_form_parties(const GPtrArray *doubtful, const GPtrArray *passed,
                             const GPtrArray *uncounted)
{
    GPtrArray *parties = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < doubtful->len; i++) {
        g_ptr_array_add(parties, g_ptr_array_new());
        g_ptr_array_add(parties->pdata[i], doubtful->pdata[i]);
    }
    guint first_with_room = parties->len;
    for (guint i = 0; i < passed->len; i++) {
        Strand *strand = passed->pdata[i];
        guint place = first_with_room;
        while (place < parties->len && !can_join(parties->pdata[place], strand->mutant))
            place++;
        if (place == parties->len)
            g_ptr_array_add(parties, g_ptr_array_new());
        GPtrArray *party = parties->pdata[place];
        g_ptr_array_add(party, strand);
        if (party->len == MOST_IN_A_PARTY)
            g_ptr_array_insert(parties, (gint)first_with_room++,
                               g_ptr_array_steal_index(parties, place));
    }
    for (guint i = 0; i < uncounted->len; i++) {
        if (i % MOST_UNCOUNTED == 0)
            g_ptr_array_insert(parties, 0, g_ptr_array_new());
        g_ptr_array_add(parties->pdata[0], uncounted->pdata[i]);
    }
    return parties;
}
