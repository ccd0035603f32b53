#include "plan/partition.h"

enum {
    NEAR_ENOUGH = 500, /* Within one part in so many of what cannot be beaten. */
    MOST_SWAPS_TRIED = 4000000,
    MOST_LOADS_SEARCHED = 64,
    MOST_SEARCH_STEPS = 400000,
};

typedef struct {
    Load **loads; /* The heaviest first. */
    guint count;
    gint64 *bins;
    guint bin_count;
    gint64 goal;
} Packing;

static int heaviest_first(gconstpointer a, gconstpointer b)
{
    gint64 left = (*(Load *const *)a)->weight;
    gint64 right = (*(Load *const *)b)->weight;
    return (left < right) - (left > right);
}

static guint extreme_bin(const Packing *packing, int sign)
{
    guint found = 0;
    for (guint bin = 1; bin < packing->bin_count; bin++) {
        if (sign * packing->bins[bin] > sign * packing->bins[found])
            found = bin;
    }
    return found;
}

static guint fullest_bin(const Packing *packing)
{
    return extreme_bin(packing, 1);
}

static guint emptiest_bin(const Packing *packing)
{
    return extreme_bin(packing, -1);
}

static gint64 lower_bound(const Packing *packing)
{
    gint64 total = 0;
    for (guint bin = 0; bin < packing->bin_count; bin++)
        total += packing->bins[bin];
    for (guint i = 0; i < packing->count; i++)
        total += packing->loads[i]->weight;
    gint64 heaviest = packing->count > 0 ? packing->loads[0]->weight : 0;
    gint64 bound = MAX(total / packing->bin_count, packing->bins[fullest_bin(packing)]);
    return MAX(bound, packing->bins[emptiest_bin(packing)] + heaviest);
}

static void move(Packing *packing, Load *load, guint bin)
{
    packing->bins[load->bin] -= load->weight;
    packing->bins[bin] += load->weight;
    load->bin = bin;
}

/* The move or swap that relieves the fullest bin most. FALSE if none does. */
static gboolean relieve(Packing *packing, gint64 *tries_left)
{
    guint full = fullest_bin(packing);
    guint empty = emptiest_bin(packing);
    const gint64 *bins = packing->bins;
    gint64 best = bins[full];
    Load *out = NULL;
    Load *in = NULL;
    for (guint i = 0; i<packing->count && * tries_left> 0; i++) {
        Load *load = packing->loads[i];
        if (load->bin != full)
            continue;
        *tries_left -= packing->count;
        for (guint n = i + 1; n <= packing->count; n++) {
            Load *other = n < packing->count ? packing->loads[n] : NULL;
            gint64 shift = load->weight - (other != NULL ? other->weight : 0);
            gint64 peak = MAX(bins[full] - shift, bins[other != NULL ? other->bin : empty] + shift);
            if (peak < best) {
                best = peak;
                out = load;
                in = other;
            }
        }
    }
    if (out == NULL)
        return FALSE;
    move(packing, out, in != NULL ? in->bin : empty);
    if (in != NULL)
        move(packing, in, full);
    return TRUE;
}

/* Branch and bound. With few loads, swapping can stay far from the best. */
typedef struct {
    Packing *packing;
    gint64 *bins;
    guint choices[MOST_LOADS_SEARCHED];
    gint64 best;
    gint64 steps_left;
} Search;

static gboolean has_earlier_twin(const gint64 *bins, guint bin)
{
    for (guint other = 0; other < bin; other++) {
        if (bins[other] == bins[bin])
            return TRUE;
    }
    return FALSE;
}

/* Room in which not even the lightest load fits is lost. */
static gboolean has_room(const Search *search, gint64 wanted)
{
    const Packing *packing = search->packing;
    gint64 lightest = packing->loads[packing->count - 1]->weight;
    for (guint bin = 0; bin < packing->bin_count; bin++) {
        gint64 room = search->best - 1 - search->bins[bin];
        if (room < 0)
            return FALSE;
        wanted -= room >= lightest ? room : 0;
    }
    return wanted <= 0;
}

static void search_from(Search *search, guint next, gint64 weight_left)
{
    Packing *packing = search->packing;
    search->steps_left -= 1 + packing->bin_count / 8;
    if (!has_room(search, weight_left))
        return;
    if (next == packing->count) {
        for (guint i = 0; i < packing->count; i++)
            move(packing, packing->loads[i], search->choices[i]);
        search->best = packing->bins[fullest_bin(packing)];
        return;
    }
    gint64 weight = packing->loads[next]->weight;
    for (guint bin = 0; bin < packing->bin_count; bin++) {
        if (search->steps_left <= 0 || search->best <= packing->goal)
            return;
        if (search->bins[bin] + weight >= search->best || has_earlier_twin(search->bins, bin))
            continue;
        search->choices[next] = bin;
        search->bins[bin] += weight;
        search_from(search, next + 1, weight_left - weight);
        search->bins[bin] -= weight;
    }
}

gint64 partition(GArray *loads, gint64 *bins, guint bin_count)
{
    g_assert(bin_count > 0);
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(loads->len);
    for (guint i = 0; i < loads->len; i++)
        g_ptr_array_add(sorted, &g_array_index(loads, Load, i));
    g_ptr_array_sort(sorted, heaviest_first);
    Packing packing = {(Load **)sorted->pdata, sorted->len, bins, bin_count};
    packing.goal = lower_bound(&packing);
    packing.goal += packing.goal / NEAR_ENOUGH;
    g_autofree gint64 *before = g_memdup2(bins, bin_count * sizeof *bins);

    gint64 total = 0;
    for (guint i = 0; i < packing.count; i++) {
        Load *load = packing.loads[i];
        load->bin = emptiest_bin(&packing);
        bins[load->bin] += load->weight;
        total += load->weight;
    }
    gint64 tries_left = MOST_SWAPS_TRIED;
    while (bins[fullest_bin(&packing)] > packing.goal && relieve(&packing, &tries_left))
        continue;
    Search search = {&packing, before, {0}, bins[fullest_bin(&packing)], MOST_SEARCH_STEPS};
    if (packing.count > 0 && packing.count <= MOST_LOADS_SEARCHED)
        search_from(&search, 0, total);
    return search.best;
}
