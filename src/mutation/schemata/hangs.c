#include "mutation/schemata/hangs.h"

#include "base/units.h"

enum {
    /* How much slower than the mutant's own build a woven loop is taken to be. */
    WOVEN_SLOWNESS = 4,
    LEAST_SHARE_US = 200000,
};

static gboolean selects_cases(const Lab *lab, const char *suite_id)
{
    const GPtrArray *suites = lab_reference(lab)->run->suites;
    for (guint i = 0; i < suites->len; i++) {
        const SuiteResult *suite = suites->pdata[i];
        if (g_str_equal(suite->id, suite_id))
            return suite->selects_cases;
    }
    return FALSE;
}

HangPlan hangs_plan(const Lab *lab, const Suspect *suspect)
{
    const TrialCost *usual = lab_usual(lab);
    gint64 limit_us = lab_cpu_limit(lab);
    HangPlan plan = {HANG_TEST_WHOLE, limit_us, usual->build_cpu_us + limit_us};
    if (suspect->count < 2)
        return plan;
    /* Starting up takes no longer than all the tests do. */
    gint64 built_us = usual->cpu_us + MAX(limit_us / suspect->count, LEAST_SHARE_US);
    if (selects_cases(lab, suspect->least->host->footprint->suite))
        plan = (HangPlan){HANG_TEST_BUILT, built_us, usual->build_cpu_us + built_us};
    gint64 woven_us = MAX(WOVEN_SLOWNESS * limit_us / suspect->count, LEAST_SHARE_US);
    return woven_us < plan.cost_us ? (HangPlan){HANG_TEST_WOVEN, woven_us, woven_us} : plan;
}

char *hangs_describe(const Suspect *suspect, gint64 share_us)
{
    g_autofree char *share = units_format_duration(share_us);
    return g_strdup_printf("%u tests passed the hit limit, and %s took over %s of CPU time",
                           suspect->count, suspect->least->name, share);
}

struct BuiltTest {
    const Strand *strand;
    const char *suite;
    char *name, *reason;
    gint64 share_us;
};

BuiltTest *hangs_keep(const Suspect *suspect, gint64 share_us)
{
    const char *suite = suspect->least->host->footprint->suite;
    g_autofree char *words = hangs_describe(suspect, share_us);
    BuiltTest test = {suspect->strand, suite, g_strdup(suspect->least->name),
                      g_strconcat(suite, ": ", words, NULL), share_us};
    return g_memdup2(&test, sizeof test);
}

void built_test_free(gpointer test)
{
    g_free(((BuiltTest *)test)->name);
    g_free(((BuiltTest *)test)->reason);
    g_free(test);
}

void hangs_try_built(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const MillWork *work = data;
    const BuiltTest *test = work->items->pdata[item];
    Mutant *mutant = mill_mutant(work->mill, test->strand);
    mutant->why_naive = mill_may_not_end;
    g_autoptr(GBytes) content = mutant_apply(mutant);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, test->name);
    TrialRequest request = {.stops_early = TRUE,
                            .first_suite = test->suite,
                            .first_cases = cases,
                            .only_first = TRUE,
                            .cpu_limit_us = test->share_us};
    g_autoptr(Trial) trial =
        campaign_try(work->mill->campaign, worker, mutant->file, content, &request);
    if (!trial->spent_cpu)
        return;
    g_autoptr(GPtrArray) no_killers = g_ptr_array_new();
    campaign_enter(work->mill->campaign, mutant,
                   &(LedgerEntry){MUTANT_HUNG, test->reason, no_killers, trial->duration_us,
                                  MUTANT_ENGINE_NAIVE});
}
