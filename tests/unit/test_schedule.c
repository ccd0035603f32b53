#include "plan/schedule.h"

enum {
    ITEMS = 40,
    CLAIMS = 3,
};

static const char *const claim_names[CLAIMS] = {"a", "b", "c"};

typedef struct {
    guint claims; /* A bit for each. */
    int needs;    /* Negative for none. */
    gboolean alone, fails;
    gboolean taken, running, succeeded;
} Model;

static void describe(Schedule *schedule, Model *items, const guint *limits, GRand *random)
{
    for (int i = 0; i < ITEMS; i++) {
        items[i] = (Model){.claims = g_rand_int(random) & g_rand_int_range(random, 0, 8),
                           .needs = g_rand_int_range(random, -3 * i - 1, i),
                           .alone = g_rand_int_range(random, 0, 30) == 0,
                           .fails = g_rand_int_range(random, 0, 8) == 0};
        for (guint c = 0; c < CLAIMS; c++) {
            if (items[i].claims >> c & 1)
                schedule_claim(schedule, i, claim_names[c], limits[c]);
        }
        if (items[i].needs >= 0)
            schedule_wait_for(schedule, i, items[i].needs, TRUE);
        if (items[i].alone)
            schedule_run_alone(schedule, i);
    }
}

static gboolean may_start(const Model *items, const guint *limits, const Model *item)
{
    guint held[CLAIMS] = {0};
    for (int i = 0; i < ITEMS; i++) {
        if (items[i].running && (items[i].alone || item->alone))
            return FALSE;
        for (guint c = 0; items[i].running && c < CLAIMS; c++)
            held[c] += items[i].claims >> c & 1;
    }
    for (guint c = 0; c < CLAIMS; c++) {
        if ((item->claims >> c & 1) && held[c] == limits[c])
            return FALSE;
    }
    return !item->taken &&
           (item->needs < 0 || (items[item->needs].taken && !items[item->needs].running));
}

/* Only an item that waits to run alone may hold back one that could start. */
static void check_nothing_idles(const Model *items, const guint *limits)
{
    for (int i = 0; i < ITEMS; i++) {
        if (items[i].alone && !items[i].taken)
            return;
    }
    for (int i = 0; i < ITEMS; i++)
        g_assert_false(may_start(items, limits, &items[i]));
}

static void play(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Schedule) schedule = schedule_new(ITEMS, NULL);
    const guint limits[CLAIMS] = {1, 1, 2};
    Model items[ITEMS];
    describe(schedule, items, limits, random);
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(guint));
    for (int finished = 0; finished < ITEMS; finished++) {
        g_assert_false(schedule_is_done(schedule));
        for (Turn turn; schedule_take(schedule, &turn);) {
            Model *item = &items[turn.item];
            g_assert_true(may_start(items, limits, item));
            g_assert_cmpint(turn.is_doomed, ==, item->needs >= 0 && !items[item->needs].succeeded);
            item->taken = item->running = TRUE;
            item->succeeded = !item->fails && !turn.is_doomed;
            g_array_append_val(running, turn.item);
        }
        check_nothing_idles(items, limits);
        g_assert_cmpuint(running->len, >, 0);
        guint place = g_rand_int(random) % running->len;
        guint ended = g_array_index(running, guint, place);
        g_array_remove_index(running, place);
        items[ended].running = FALSE;
        schedule_finish(schedule, ended, items[ended].succeeded);
    }
    g_assert_true(schedule_is_done(schedule));
}

static void test_random_plans_keep_every_rule(void)
{
    for (guint32 seed = 1; seed <= 500; seed++)
        play(seed);
}

static void test_a_circle_is_broken(void)
{
    g_autoptr(Schedule) schedule = schedule_new(2, NULL);
    schedule_wait_for(schedule, 0, 1, FALSE);
    schedule_wait_for(schedule, 1, 0, FALSE);
    for (guint expected = 0; expected < 2; expected++) {
        Turn turn;
        g_assert_true(schedule_take(schedule, &turn));
        g_assert_cmpuint(turn.item, ==, expected);
        g_assert_false(schedule_take(schedule, &(Turn){0}));
        schedule_finish(schedule, turn.item, TRUE);
    }
    g_assert_true(schedule_is_done(schedule));
}

static void test_a_borrowed_claim_holds_an_item_back(void)
{
    g_autoptr(Schedule) schedule = schedule_new(1, NULL);
    schedule_claim(schedule, 0, "lane", 1);
    g_assert_true(schedule_borrow(schedule, "lane"));
    g_assert_false(schedule_borrow(schedule, "lane"));
    g_assert_false(schedule_take(schedule, &(Turn){0}));
    schedule_give_back(schedule, "lane");
    g_assert_true(schedule_take(schedule, &(Turn){0}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schedule/random-plans-keep-every-rule", test_random_plans_keep_every_rule);
    g_test_add_func("/schedule/a-circle-is-broken", test_a_circle_is_broken);
    g_test_add_func("/schedule/borrowed-claim", test_a_borrowed_claim_holds_an_item_back);
    return g_test_run();
}
