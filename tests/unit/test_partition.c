#include "plan/division.h"
#include "plan/partition.h"

enum {
    MOST_LOADS = 9,
    MOST_BINS = 4,
};

static gint64 try_every_way(const GArray *loads, guint next, gint64 *bins, guint bin_count)
{
    gint64 best = next < loads->len ? G_MAXINT64 : 0;
    for (guint bin = 0; bin < bin_count; bin++) {
        if (next == loads->len) {
            best = MAX(best, bins[bin]);
            continue;
        }
        bins[bin] += g_array_index(loads, Load, next).weight;
        gint64 fullest = try_every_way(loads, next + 1, bins, bin_count);
        bins[bin] -= g_array_index(loads, Load, next).weight;
        best = MIN(best, fullest);
    }
    return best;
}

static void test_few_loads_get_the_best_split(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        guint bin_count = (guint)g_rand_int_range(random, 1, MOST_BINS + 1);
        g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
        for (int n = g_rand_int_range(random, 0, MOST_LOADS + 1); n > 0; n--)
            g_array_append_vals(loads, &(Load){g_rand_int_range(random, 20, 100)}, 1);
        gint64 bins[MOST_BINS] = {g_rand_int_range(random, 0, 100)};
        gint64 sums[MOST_BINS] = {bins[0]};
        gint64 best = try_every_way(loads, 0, bins, bin_count);
        g_assert_cmpint(partition(loads, bins, bin_count), <=, best + best / 500);
        for (guint i = 0; i < loads->len; i++)
            sums[g_array_index(loads, Load, i).bin] += g_array_index(loads, Load, i).weight;
        g_assert_cmpmem(sums, sizeof sums, bins, sizeof bins);
        for (guint bin = 0; bin < bin_count; bin++)
            g_assert_cmpint(bins[bin], <=, best + best / 500);
    }
}

/* Longest-first alone is a third over on these: two each of 2N-1 down to N, and one more N. */
static void test_the_worst_case_of_longest_first(void)
{
    for (gint64 count = 2; count <= 64; count *= 2) {
        g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
        for (gint64 i = 0; i <= 2 * count; i++)
            g_array_append_vals(loads, &(Load){MAX(2 * count - 1 - i / 2, count)}, 1);
        g_autofree gint64 *bins = g_new0(gint64, count);
        g_assert_cmpint(partition(loads, bins, (guint)count) * 100, <=, 3 * count * 105);
    }
}

static void test_every_name_goes_to_one_shard_in_any_order_of_listing(void)
{
    static const gint64 budgets[] = {3, 0, 1, 4};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 801; i++)
        g_ptr_array_add(all, g_strdup_printf("t%d", i));
    /* With its rows, t0 takes as long as 200 others. */
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(CaseTiming));
    g_array_append_vals(cases, (CaseTiming[]){{"t0 (1)", 1000}, {"t0/sub[2]", 1000}}, 2);
    g_autofree Division *division = g_malloc(sizeof *division + sizeof budgets);
    division->timing = &(SuiteTiming){10000, cases, 800, 8000};
    memcpy(division->budgets, budgets, sizeof budgets);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    CaseShare share = {0};
    guint64 sum = 0;
    for (guint number = 1; number <= G_N_ELEMENTS(budgets); number++) {
        if (budgets[number - 1] == 0)
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++)
            g_ptr_array_add(names, all->pdata[(i + 100 * number) % all->len]);
        division->shard = (Shard){number, G_N_ELEMENTS(budgets)};
        share = division_take(division, names);
        sum += share.taken_sum;
        gint64 time = 0;
        for (guint i = 0; i < names->len; i++) {
            g_assert_true(g_hash_table_add(seen, names->pdata[i]));
            time += names->pdata[i] == all->pdata[0] ? 2000 : 10;
        }
        g_assert_cmpint(ABS(time - 1250 * budgets[number - 1]), <=, 100);
    }
    g_assert_cmpuint(g_hash_table_size(seen), ==, all->len);
    g_assert_cmpuint(sum, ==, share.listed_sum);
}

static void test_the_rows_of_a_method_stay_together(void)
{
    char *listed[] = {"A.Adds(1)", "A.Adds (\"(\")", "A.Adds",
                      "A.Adds(2)", "B.Sums(1)",      "B.Sums(2)"};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(listed); i++)
        g_ptr_array_add(names, listed[i]);
    g_autofree Division *division = g_malloc0(sizeof *division + 2 * sizeof(gint64));
    division->shard = (Shard){1, 2};
    division->budgets[0] = division->budgets[1] = 1;
    g_assert_cmpuint(division_take(division, names).taken, ==, 4);
    g_assert_cmpmem(names->pdata, 4 * sizeof(char *), listed, 4 * sizeof(char *));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/partition/few-loads", test_few_loads_get_the_best_split);
    g_test_add_func("/partition/worst-case", test_the_worst_case_of_longest_first);
    g_test_add_func("/partition/division",
                    test_every_name_goes_to_one_shard_in_any_order_of_listing);
    g_test_add_func("/partition/rows", test_the_rows_of_a_method_stay_together);
    return g_test_run();
}
