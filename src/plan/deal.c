#include "plan/deal.h"

#include "plan/partition.h"

#include <string.h>

enum {
    /* With no time on record, `split` is taken as a sign of a long suite. */
    UNTIMED_SPLIT_FACTOR = 4,
    SHORTEST_US = 1000,
    /* Each part costs the tool's start, so a suite below this fraction of a shard stays whole. */
    PARTS_OF_A_SHARD = 10,
    /* A gain of less than one part in so many is not worth running anything twice. */
    WORTHWHILE = 50,
    CAPS_TRIED = 12,
};

typedef struct {
    const PlannedSuite *planned;
    const SuiteTiming *timing;
    gint64 weight;
    gint64 weight_with_needs;
    gboolean is_needed;
    gboolean is_large; /* And can be divided. */
    guint first_load, end_load;
    guint bin; /* Of a suite that has needs and stays whole. */
} Card;

typedef struct {
    Card *cards;
    guint count, bin_count;
    GPtrArray *needy; /* Card *: those with needs that nothing needs, the heaviest first. */

    /* One try. */
    gboolean divides;
    GArray *loads;
    gint64 *bins;
    guint8 *held; /* For each bin and card: whether it runs there, among those tied by `needs`. */
    GArray *reached;
} Table;

static guint8 *held_by(const Table *table, guint bin)
{
    return table->held + (gsize)bin * table->count;
}

/* Marks what `card` needs, directly or not, and `held` lacks. Returns the weight of that. */
static gint64 hold_needs(Table *table, const Card *card, guint8 *held)
{
    gint64 added = 0;
    g_array_set_size(table->reached, 0);
    for (guint next = 0; card != NULL; next++) {
        const GArray *needs = card->planned->needs;
        for (guint i = 0; needs != NULL && i < needs->len; i++) {
            guint place = g_array_index(needs, guint, i);
            if (held[place])
                continue;
            held[place] = TRUE;
            added += table->cards[place].weight;
            g_array_append_val(table->reached, place);
        }
        card = next < table->reached->len
                   ? &table->cards[g_array_index(table->reached, guint, next)]
                   : NULL;
    }
    return added;
}

static gint64 cost_in(Table *table, const Card *card, guint bin)
{
    guint8 *held = held_by(table, bin);
    gint64 cost = card->weight + hold_needs(table, card, held);
    for (guint i = 0; i < table->reached->len; i++)
        held[g_array_index(table->reached, guint, i)] = FALSE;
    return cost;
}

/* Where its needs run already, as long as that stays under `cap`; otherwise where it ends first. */
static void place_needy(Table *table, Card *card, gint64 cap)
{
    gint64 best_cost = G_MAXINT64;
    gint64 best_end = G_MAXINT64;
    for (guint bin = 0; bin < table->bin_count; bin++) {
        gint64 cost = cost_in(table, card, bin);
        gint64 end = table->bins[bin] + cost;
        if (end > cap)
            cost = G_MAXINT64;
        if (cost < best_cost || (cost == best_cost && end < best_end)) {
            best_cost = cost;
            best_end = end;
            card->bin = bin;
        }
    }
    hold_needs(table, card, held_by(table, card->bin));
    table->bins[card->bin] = best_end;
}

static gboolean is_divided(const Table *table, const Card *card)
{
    return table->divides && card->is_large;
}

/* Returns the weight of the fullest shard. */
static gint64 try_deal(Table *table, gint64 cap)
{
    memset(table->bins, 0, table->bin_count * sizeof *table->bins);
    memset(table->held, 0, (gsize)table->bin_count * table->count);
    g_array_set_size(table->loads, 0);
    for (guint i = 0; i < table->count; i++) {
        Card *card = &table->cards[i];
        card->first_load = table->loads->len;
        if (is_divided(table, card)) {
            division_foresee(card->timing, card->weight, table->bin_count, table->loads);
            for (guint bin = 0; bin < table->bin_count; bin++)
                table->bins[bin] += hold_needs(table, card, held_by(table, bin));
        } else if (!card->is_needed && card->planned->needs == NULL) {
            g_array_append_vals(table->loads, &(Load){card->weight}, 1);
        }
        card->end_load = table->loads->len;
    }
    for (guint i = 0; i < table->needy->len; i++) {
        if (!is_divided(table, table->needy->pdata[i]))
            place_needy(table, table->needy->pdata[i], cap);
    }
    return partition(table->loads, table->bins, table->bin_count);
}

static gboolean is_as_good(gint64 weight, gint64 best)
{
    return weight <= best + best / WORTHWHILE;
}

/* A higher cap repeats fewer needs, so the highest that costs no time is taken. */
static gint64 settle_deal(Table *table, gint64 even_share)
{
    gint64 best = try_deal(table, even_share);
    if (table->needy->len < 2)
        return best;
    gint64 step = (best + best / WORTHWHILE - even_share) / CAPS_TRIED + 1;
    gint64 chosen = even_share;
    for (gint64 i = 1; i <= CAPS_TRIED; i++) {
        gint64 weight = try_deal(table, even_share + i * step);
        best = MIN(best, weight);
        chosen = is_as_good(weight, best) ? even_share + i * step : chosen;
    }
    return try_deal(table, chosen);
}

/* What is checked once for the whole suite, or is waited for, cannot be had in parts. */
static gboolean can_divide(const Card *card)
{
    const Suite *suite = card->planned->suite;
    return plan_can_split(card->planned) && !card->is_needed && suite->metrics == NULL &&
           suite->artifacts == NULL && suite->regenerates == NULL &&
           suite->origin != SUITE_EMPTY_EACH;
}

/* Returns the total. A suite with no time counts as the mean of the others. */
static gint64 weigh_cards(Table *table, const Plan *plan, const Timings *timings, guint *untimed)
{
    gint64 total = 0;
    for (guint i = 0; i < table->count; i++) {
        Card *card = &table->cards[i];
        card->planned = plan_suite(plan, i);
        card->timing =
            timings_of(timings, card->planned->suite->name, card->planned->suite->params);
        card->weight = card->timing != NULL ? MAX(card->timing->us, SHORTEST_US) : 0;
        total += card->weight;
        *untimed += card->timing == NULL;
        const GArray *needs = card->planned->needs;
        for (guint n = 0; needs != NULL && n < needs->len; n++)
            table->cards[g_array_index(needs, guint, n)].is_needed = TRUE;
    }
    gint64 mean = *untimed < table->count ? total / (table->count - *untimed) : G_USEC_PER_SEC;
    for (guint i = 0; i < table->count; i++) {
        Card *card = &table->cards[i];
        if (card->timing == NULL) {
            card->weight = can_divide(card) ? mean * UNTIMED_SPLIT_FACTOR : mean;
            total += card->weight;
        }
    }
    return total;
}

static int heaviest_first(gconstpointer a, gconstpointer b)
{
    gint64 left = (*(Card *const *)a)->weight_with_needs;
    gint64 right = (*(Card *const *)b)->weight_with_needs;
    return (left < right) - (left > right);
}

static void choose_deal(Table *table, gint64 total)
{
    gint64 even_share = total / table->bin_count;
    gboolean has_large = FALSE;
    gboolean is_guess = FALSE;
    for (guint i = 0; i < table->count; i++) {
        Card *card = &table->cards[i];
        card->is_large = table->bin_count > 1 && can_divide(card) &&
                         card->weight > even_share / PARTS_OF_A_SHARD;
        has_large |= card->is_large;
        is_guess |= card->is_large && card->timing == NULL;
        if (card->planned->needs != NULL && !card->is_needed) {
            card->weight_with_needs = cost_in(table, card, 0);
            g_ptr_array_add(table->needy, card);
        }
    }
    g_ptr_array_sort(table->needy, heaviest_first);
    gint64 whole = settle_deal(table, even_share);
    if (!has_large)
        return;
    table->divides = TRUE;
    if (!is_as_good(whole, settle_deal(table, even_share)) || is_guess)
        return;
    table->divides = FALSE;
    settle_deal(table, even_share);
}

static Hand hand_of(const Table *table, const Card *card, Shard shard)
{
    if (!is_divided(table, card))
        return (Hand){card->first_load < card->end_load
                          ? g_array_index(table->loads, Load, card->first_load).bin + 1
                          : card->bin + 1};
    Division *division = g_malloc0(sizeof *division + shard.count * sizeof(gint64));
    division->timing = card->timing;
    division->shard = shard;
    for (guint i = card->first_load; i < card->end_load; i++) {
        const Load *load = &g_array_index(table->loads, Load, i);
        division->budgets[load->bin] += load->weight;
    }
    return (Hand){.division = division};
}

/* A needed suite belongs to the first shard that runs it. */
static void hand_out(Deal *deal, Table *table)
{
    for (guint i = 0; i < table->count; i++) {
        if (!table->cards[i].is_needed)
            deal->hands[i] = hand_of(table, &table->cards[i], deal->shard);
    }
    memset(table->held, 0, table->count);
    for (guint number = 1; number <= table->bin_count; number++) {
        for (guint i = 0; i < table->needy->len; i++) {
            const Card *card = table->needy->pdata[i];
            if (!hand_is_of(&deal->hands[card - table->cards], number))
                continue;
            hold_needs(table, card, table->held);
            for (guint n = 0; n < table->reached->len; n++)
                deal->hands[g_array_index(table->reached, guint, n)].owner = number;
        }
    }
}

Deal *deal_new(const Plan *plan, const Timings *timings, Shard shard)
{
    guint count = plan->suites->len;
    Deal *deal = g_new(Deal, 1);
    *deal = (Deal){shard, g_new0(Hand, count + 1), count};
    g_autofree Card *cards = g_new0(Card, count + 1);
    g_autoptr(GPtrArray) needy = g_ptr_array_new();
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
    g_autofree gint64 *bins = g_new0(gint64, shard.count);
    g_autofree guint8 *held = g_malloc0_n(shard.count, count + 1);
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(guint));
    Table table = {cards, count, shard.count, needy, FALSE, loads, bins, held, reached};
    choose_deal(&table, weigh_cards(&table, plan, timings, &deal->untimed));
    hand_out(deal, &table);
    return deal;
}

void deal_free(Deal *deal)
{
    if (deal == NULL)
        return;
    for (guint i = 0; i < deal->count; i++)
        g_free(deal->hands[i].division);
    g_free(deal->hands);
    g_free(deal);
}

gboolean hand_is_of(const Hand *hand, guint number)
{
    return hand->division != NULL ? hand->division->budgets[number - 1] > 0 : hand->owner == number;
}

void deal_narrow(const Deal *deal, Plan *plan)
{
    g_autofree gboolean *wanted = g_new0(gboolean, deal->count + 1);
    for (guint i = 0; i < deal->count; i++) {
        PlannedSuite *planned = plan_suite(plan, i);
        wanted[i] = hand_is_of(&deal->hands[i], deal->shard.number);
        planned->chosen &= wanted[i];
        planned->division = deal->hands[i].division;
    }
    plan_keep(plan, wanted);
    plan->is_shard = TRUE;
}
