#include "mutation/killers.h"

/* Each case takes `seconds`, and the suite starts in a tenth of a second. */
static void add_suite(RunResult *run, const char *id, const char *names, float seconds)
{
    SuiteResult *suite = suite_result_new(id);
    suite->selects_cases = TRUE;
    suite->duration_us = 100000;
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name != NULL; name++) {
        report_add_case(suite->report, *name, CASE_PASSED)->seconds = seconds;
        suite->duration_us += (gint64)(seconds * 1e6);
    }
    g_ptr_array_add(run->suites, suite);
}

static RunResult *baseline(void)
{
    RunResult *run = run_result_new();
    add_suite(run, "slow", "s.one s.two s.three s.four s.five", 9);
    add_suite(run, "named", "Cart.AddsItem Cart.Empties Cart.Row(1) Cart.Row(2) Cart.Rows", 2);
    add_suite(run, "quick", "q.one q.parse_date", 0.01F);
    return run;
}

static void expect(Killers *killers, const Mutant *mutant, const char *expected)
{
    g_auto(Guess) guess = killers_guess(killers, mutant);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < guess.suite_order->len; i++)
        g_string_append_printf(text, "%s ", (const char *)guess.suite_order->pdata[i]);
    g_string_append_c(text, ':');
    for (guint i = 0; guess.suite != NULL && i < guess.cases->len; i++)
        g_string_append_printf(text, " %s", (const char *)guess.cases->pdata[i]);
    g_assert_cmpstr(text->str, ==, expected);
}

static const MutantFile file = {.path = "src/cart.c"};

static void test_names_guide_the_first_guess(void)
{
    g_autoptr(RunResult) run = baseline();
    Killers *killers = killers_new(run);
    expect(killers, &(Mutant){&file}, "named quick slow :");
    expect(killers, &(Mutant){&file, .function_name = "adds_item"},
           "named quick slow : Cart.AddsItem");
    /* Starting the suite twice would cost more than it saves. */
    expect(killers, &(Mutant){&file, .function_name = "ParseDate"}, "named quick slow :");
    expect(killers, &(Mutant){&file, .test = "Cart.Row"},
           "named quick slow : Cart.Row(1) Cart.Row(2)");
    killers_free(killers);
}

static void test_the_nearest_killer_goes_first_unless_it_fails_alone(void)
{
    g_autoptr(RunResult) run = baseline();
    Killers *killers = killers_new(run);
    Mutant near = {&file, .range = {100}};
    Mutant far = {&file, .range = {900}};
    killers_learn(killers, &near, "slow", "s.two");
    killers_learn(killers, &far, "slow", "s.five");
    Mutant next = {&file, .range = {120}, .function_name = "adds_item"};
    expect(killers, &next, "slow named quick : s.two");

    g_auto(Guess) guess = killers_guess(killers, &next);
    killers_set_alone(killers, &guess, ALONE_FAILS);
    expect(killers, &next, "slow named quick :");
    killers_free(killers);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/killers/names", test_names_guide_the_first_guess);
    g_test_add_func("/killers/nearest", test_the_nearest_killer_goes_first_unless_it_fails_alone);
    return g_test_run();
}
