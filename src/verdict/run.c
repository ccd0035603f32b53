/* What the suites say together: the lanes' floors, and that something was executed. */
#include "verdict/verdict.h"

#include "verdict/weight.h"
#include "verdict/wording.h"

#include <string.h>

/* The suites of one lane, or of the whole run. */
typedef struct {
    Counts counts;
    gint64 quarantined_passed, quarantined_failed;
    guint suites;
    gboolean any_started;
    gboolean broke_down;   /* A finding other than a failed case says why tests may be missing. */
    gboolean said_empty;   /* Every suite has its own `no-tests`. */
    Severity empty_weight; /* The strictest that its suites' policies give `no-tests`. */
} Tally;

static gboolean explains_missing_tests(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity >= SEVERITY_UNTRUSTED && finding->code != FINDING_TEST_FAILED &&
            finding->code != FINDING_ARTIFACT && finding->code != FINDING_TOO_FEW_TESTS)
            return TRUE;
    }
    return FALSE;
}

static Tally tally_suites(const RunResult *run, const RunTerms *terms, const Lane *lane)
{
    Tally tally = {.said_empty = TRUE, .broke_down = run->signal != 0};
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *result = run->suites->pdata[i];
        const Suite *suite = terms->suites->pdata[i];
        if (lane != NULL && suite->lane != lane)
            continue;
        /* What runs only for another's sake must not hide that a filter matched nothing. */
        if (!(terms->filtered && result->supporting)) {
            counts_add(&tally.counts, &result->counts);
            tally.quarantined_passed += result->quarantined_passed;
            tally.quarantined_failed += result->quarantined_failed;
        }
        tally.suites++;
        tally.any_started |= !result->left_out;
        tally.broke_down |= explains_missing_tests(result->findings);
        /* Nobody knows how many cases it has. */
        tally.broke_down |= result->reused && result->partial;
        tally.said_empty &= findings_contain(result->findings, FINDING_NO_TESTS);
        tally.empty_weight = MAX(tally.empty_weight, weight_of(FINDING_NO_TESTS, &suite->policy));
    }
    if (tally.suites == 0) {
        tally.said_empty = FALSE;
        tally.empty_weight = weight_of(FINDING_NO_TESTS, terms->policy);
    }
    return tally;
}

static gboolean is_empty_unsaid(const Tally *tally)
{
    return counts_executed(&tally->counts) + tally->quarantined_failed == 0 && !tally->broke_down &&
           !tally->said_empty;
}

static void report_empty(RunResult *run, const Tally *tally, const char *where,
                         const RunTerms *terms)
{
    const char *cause = terms->filtered ? "the selection matches none" : "none was found";
    const char *hint = terms->filtered ? "check the spelling, or select more"
                                       : "check that the tests are built, and that they are found";
    if (tally->counts.total > 0) {
        cause = "all were skipped";
        hint = "find out why they are skipped";
    } else if (terms->empty_hint != NULL) {
        hint = terms->empty_hint;
    } else if (tally->suites > 0 && !tally->any_started) {
        cause = "every suite was left out";
        hint = "see why beside each suite";
    }
    findings_add(run->findings, FINDING_NO_TESTS, hint, "no test was executed%s: %s", where, cause)
        ->severity = tally->empty_weight;
}

static void examine_lane(RunResult *run, const RunTerms *terms, const Lane *lane)
{
    Tally tally = tally_suites(run, terms, lane);
    gint64 executed = counts_executed(&tally.counts) - tally.quarantined_passed;
    gboolean is_only_lane = tally.suites == run->suites->len;
    g_autofree char *where = strcmp(lane->name, "default") == 0 && is_only_lane
                                 ? g_strdup("")
                                 : g_strdup_printf(" in the lane '%s'", lane->name);
    gboolean is_empty = (tally.any_started || tally.suites == 0) && is_empty_unsaid(&tally);
    if (is_empty)
        report_empty(run, &tally, where, terms);

    gboolean is_whole =
        terms->whole_lanes != NULL && g_ptr_array_find((GPtrArray *)terms->whole_lanes, lane, NULL);
    if (is_whole && executed < lane->min_tests && !tally.broke_down &&
        !(is_empty && tally.empty_weight >= SEVERITY_UNTRUSTED))
        findings_add(run->findings, FINDING_TOO_FEW_TESTS,
                     "find the missing tests, or lower `min-tests` if they were removed on purpose",
                     "%" G_GINT64_FORMAT " test%s executed%s, and `min-tests` is %u", executed,
                     wording_plural(executed), where, lane->min_tests);
}

static void examine_lanes(RunResult *run, const RunTerms *terms)
{
    g_autoptr(GPtrArray) lanes = g_ptr_array_new();
    if (terms->whole_lanes != NULL)
        g_ptr_array_extend(lanes, (GPtrArray *)terms->whole_lanes, NULL, NULL);
    for (guint i = 0; i < terms->suites->len; i++) {
        const Lane *lane = ((const Suite *)terms->suites->pdata[i])->lane;
        if (lane != NULL && !g_ptr_array_find(lanes, lane, NULL))
            g_ptr_array_add(lanes, (gpointer)lane);
    }
    for (guint i = 0; i < lanes->len; i++)
        examine_lane(run, terms, lanes->pdata[i]);
}

static const Policy *policy_for(const Finding *finding, const RunTerms *terms)
{
    for (guint i = 0; finding->suite != NULL && i != terms->suites->len; i++) {
        const Suite *suite = terms->suites->pdata[i];
        if (strcmp(suite->id, finding->suite) == 0)
            return &suite->policy;
    }
    /* What may be any suite's doing is weighed by their policy, if they all have the same. */
    const Policy *shared = NULL;
    for (guint i = 0; i < terms->suites->len; i++) {
        const Policy *own = &((const Suite *)terms->suites->pdata[i])->policy;
        if (own->choices[finding->code] == POLICY_UNSET ||
            (shared != NULL && own->choices[finding->code] != shared->choices[finding->code]))
            return terms->policy;
        shared = own;
    }
    return shared != NULL ? shared : terms->policy;
}

void verdict_judge_run(RunResult *run, const RunTerms *terms)
{
    for (guint i = 0; i < run->findings->len; i++) {
        Finding *finding = run->findings->pdata[i];
        finding->severity = weight_of_finding(finding, policy_for(finding, terms));
    }
    Tally all = tally_suites(run, terms, NULL);
    run->counts = (Counts){0};
    for (guint i = 0; i < run->suites->len; i++)
        counts_add(&run->counts, &((const SuiteResult *)run->suites->pdata[i])->counts);
    if (!explains_missing_tests(run->findings)) {
        if (!terms->filtered)
            examine_lanes(run, terms);
        if (is_empty_unsaid(&all) && !findings_contain(run->findings, FINDING_NO_TESTS))
            report_empty(run, &all, "", terms);
    }

    weight_drop_allowed(run->findings);
    g_autoptr(GPtrArray) findings = run_result_all_findings(run);
    run->verdict =
        run->signal != 0 ? VERDICT_INTERRUPTED : weight_verdict(weight_heaviest(findings));
    /* `refused` promises that no test ran. */
    if (run->verdict == VERDICT_REFUSED && counts_executed(&run->counts) > 0)
        run->verdict = VERDICT_UNTRUSTED;
}

void verdict_judge_builds(RunResult *run, const Policy *policy)
{
    for (guint i = 0; i < run->suites->len; i++) {
        SuiteResult *suite = run->suites->pdata[i];
        for (guint n = 0; n < suite->findings->len; n++) {
            Finding *finding = suite->findings->pdata[n];
            if (finding->suite == NULL)
                finding->suite = g_strdup(suite->id);
        }
        findings_absorb(run->findings, suite->findings);
    }
    g_ptr_array_set_size(run->suites, 0);
    for (guint i = 0; i < run->findings->len; i++) {
        Finding *finding = run->findings->pdata[i];
        finding->severity = weight_of_finding(finding, policy);
    }
    weight_drop_allowed(run->findings);
    run->verdict =
        run->signal != 0 ? VERDICT_INTERRUPTED : weight_verdict(weight_heaviest(run->findings));
}
