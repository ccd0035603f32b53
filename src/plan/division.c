#include "plan/division.h"

#include "plan/partition.h"
#include "store/run_record.h"
#include "tree/find.h"

#include <string.h>

/* Cases with no time of their own go in runs of neighbours, which tend to share a fixture. Many
 * runs for each shard keep one slow fixture from landing on one of them. */
enum {
    RUNS_PER_SHARD = 24
};

static void add_load(GArray *loads, gint64 weight)
{
    Load load = {MAX(weight, 1)};
    g_array_append_val(loads, load);
}

/* `amount` * `part` / `whole`, whose product may not fit. Every machine rounds these alike. */
static gint64 scale(gint64 amount, gint64 part, gint64 whole)
{
    return (gint64)((double)amount * (double)part / (double)whole);
}

static gint64 time_of_named(const SuiteTiming *timing)
{
    gint64 sum = 0;
    for (guint i = 0; timing != NULL && i < timing->cases->len; i++)
        sum += g_array_index(timing->cases, CaseTiming, i).us;
    return sum;
}

/* What the suite took beyond its cases is shared evenly, so that noise in the times of quick cases
 * is not blown up to fill it. */
static gint64 overhead_per_case(const SuiteTiming *timing)
{
    gint64 count = timing != NULL ? timing->cases->len + timing->other_count : 0;
    return count > 0 ? MAX(timing->us - time_of_named(timing) - timing->other_us, 0) / count : 0;
}

void division_foresee(const SuiteTiming *timing, gint64 weight, guint shard_count, GArray *loads)
{
    gint64 runs = (gint64)RUNS_PER_SHARD * shard_count;
    if (timing != NULL && timing->cases->len + timing->other_count > 0)
        runs = MIN(runs, timing->other_count);
    gint64 overhead = overhead_per_case(timing);
    gint64 rest = weight;
    for (guint i = 0; timing != NULL && i < timing->cases->len; i++) {
        gint64 us = g_array_index(timing->cases, CaseTiming, i).us + overhead;
        add_load(loads, us);
        rest -= us;
    }
    for (gint64 i = 0; i < runs; i++)
        add_load(loads, rest / runs);
}

/* A reported name may add arguments or a subtest to the one that is listed. Gives the listed
 * name's place from 1, or 0. */
static guint find_listed(GHashTable *places, const char *reported)
{
    g_autofree char *name = g_strdup(reported);
    gpointer place = g_hash_table_lookup(places, name);
    for (gsize end = strlen(name); place == NULL && end-- > 0;) {
        if (strchr("([/<", name[end]) == NULL)
            continue;
        name[end] = '\0';
        place = g_hash_table_lookup(places, g_strchomp(name));
    }
    return GPOINTER_TO_UINT(place);
}

/* The time of each of `names`; 0 where the timings do not name it. */
static gint64 *time_names(const SuiteTiming *timing, const GPtrArray *names)
{
    gint64 *times = g_new0(gint64, names->len + 1);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; timing != NULL && i < names->len; i++)
        g_hash_table_insert(places, names->pdata[i], GUINT_TO_POINTER(i + 1));
    gint64 overhead = overhead_per_case(timing);
    for (guint i = 0; timing != NULL && i < timing->cases->len; i++) {
        const CaseTiming *one = &g_array_index(timing->cases, CaseTiming, i);
        guint place = find_listed(places, one->name);
        if (place > 0)
            times[place - 1] += one->us + overhead;
    }
    return times;
}

static gint64 time_of_unnamed(const SuiteTiming *timing)
{
    if (timing != NULL && timing->other_count > 0)
        return MAX(timing->other_us / timing->other_count, 1);
    return timing != NULL && timing->cases->len > 0
               ? MAX(time_of_named(timing) / timing->cases->len, 1)
               : G_USEC_PER_SEC;
}

/* Gives the place in `loads` of each of the sorted `names`. */
static guint *bundle_names(const Division *division, const GPtrArray *names, GArray *loads)
{
    g_autofree gint64 *times = time_names(division->timing, names);
    guint64 unnamed = 0;
    for (guint i = 0; i < names->len; i++)
        unnamed += times[i] == 0;
    guint runs = (guint)MIN(unnamed, (guint64)RUNS_PER_SHARD * division->shard.count);
    g_array_set_size(loads, runs);
    gint64 each = time_of_unnamed(division->timing) + overhead_per_case(division->timing);
    guint *places = g_new0(guint, names->len + 1);
    for (guint64 i = 0, seen = 0; i < names->len; i++) {
        if (times[i] > 0) {
            places[i] = loads->len;
            add_load(loads, times[i]);
        } else {
            places[i] = (guint)(seen++ * runs / MAX(unnamed, 1));
            g_array_index(loads, Load, places[i]).weight += each;
        }
    }
    return places;
}

/* A shard with a smaller budget starts out fuller. Returns this shard's bin. */
static guint fill_budgets(const Division *division, GArray *loads)
{
    gint64 total = 0;
    for (guint i = 0; i < loads->len; i++)
        total += g_array_index(loads, Load, i).weight;
    gint64 budget = 0;
    gint64 largest = 0;
    for (guint i = 0; i < division->shard.count; i++) {
        budget += division->budgets[i];
        largest = MAX(largest, division->budgets[i]);
    }
    g_autofree gint64 *bins = g_new0(gint64, division->shard.count);
    guint count = 0;
    guint own = 0;
    for (guint i = 0; i < division->shard.count; i++) {
        if (i + 1 == division->shard.number)
            own = count;
        if (division->budgets[i] > 0)
            bins[count++] = scale(total, largest - division->budgets[i], budget);
    }
    partition(loads, bins, count);
    return own;
}

/* The set of those `units` that are this shard's. Tools list in any order, so they are sorted. */
static GHashTable *choose_units(const Division *division, const GPtrArray *units)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(units->len);
    for (guint i = 0; i < units->len; i++) {
        if (g_hash_table_add(seen, units->pdata[i]))
            g_ptr_array_add(sorted, units->pdata[i]);
    }
    tree_sort_paths(sorted);
    g_autoptr(GArray) loads = g_array_new(FALSE, TRUE, sizeof(Load));
    g_autofree guint *places = bundle_names(division, sorted, loads);
    guint own = fill_budgets(division, loads);
    GHashTable *taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sorted->len; i++) {
        if (g_array_index(loads, Load, places[i]).bin == own)
            g_hash_table_add(taken, sorted->pdata[i]);
    }
    return taken;
}

CaseShare division_take(const Division *division, GPtrArray *names)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new_full(names->len, g_free);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(units, timings_case_name(names->pdata[i]));
    g_autoptr(GHashTable) taken = choose_units(division, units);
    CaseShare share = {.is_known = TRUE, .listed = names->len};
    for (guint i = 0; i < names->len; i++) {
        guint64 hash = name_hash(names->pdata[i]);
        share.listed_sum += hash;
        if (g_hash_table_contains(taken, units->pdata[i])) {
            share.taken_sum += hash;
            names->pdata[share.taken++] = names->pdata[i];
        }
    }
    g_ptr_array_set_size(names, (gint)share.taken);
    return share;
}

gboolean division_is_first(const Division *division)
{
    for (guint i = 0; i + 1 < division->shard.number; i++) {
        if (division->budgets[i] > 0)
            return FALSE;
    }
    return TRUE;
}
