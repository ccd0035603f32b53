/* What a suite's cases say, taken together. */
#include "verdict/verdict.h"

#include "verdict/quarantine.h"
#include "verdict/weight.h"
#include "verdict/wording.h"

static gboolean is_failed(const TestCase *test)
{
    return test->status == CASE_FAILED && !test->artifact_check;
}

static gboolean is_failed_check(const TestCase *test)
{
    return test->status == CASE_FAILED && test->artifact_check;
}

static gboolean is_inconclusive(const TestCase *test)
{
    return test->status == CASE_INCONCLUSIVE;
}

static gboolean is_flaky(const TestCase *test)
{
    return test->flaky;
}

/* Adds "2 tests failed: a, b", if there are any. */
static void name_cases(SuiteResult *result, gboolean (*wanted)(const TestCase *), FindingCode code,
                       const char *what, const char *hint)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < result->report->cases->len; i++) {
        const TestCase *test = report_case(result->report, i);
        if (wanted(test))
            g_ptr_array_add(names, (gpointer)test->name);
    }
    if (names->len == 0)
        return;
    g_autofree char *list = wording_list((const char *const *)names->pdata, names->len);
    findings_add(result->findings, code, hint, "%u %s%s %s: %s", names->len,
                 code == FINDING_ARTIFACT ? "check" : "test", wording_plural(names->len), what,
                 list);
}

/* A crash or a timeout that names its unfinished cases needs no second finding for them. */
static gboolean only_unfinished_cases_failed(const SuiteResult *result)
{
    const Report *report = result->report;
    if (!findings_contain(result->findings, FINDING_CRASHED) &&
        !findings_contain(result->findings, FINDING_TIMEOUT) &&
        !findings_contain(result->findings, FINDING_MEMORY_LIMIT) &&
        !findings_contain(result->findings, FINDING_EXIT_STATUS))
        return FALSE;
    g_autoptr(GHashTable) unfinished = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < report->unfinished->len; i++)
        g_hash_table_add(unfinished, report->unfinished->pdata[i]);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        if (is_failed(test) && !g_hash_table_contains(unfinished, test->name))
            return FALSE;
    }
    return TRUE;
}

static void examine_cases(SuiteResult *result)
{
    if (!only_unfinished_cases_failed(result))
        name_cases(result, is_failed, FINDING_TEST_FAILED, "failed",
                   "fix the code or the test, and run again");
    name_cases(result, is_failed_check, FINDING_ARTIFACT, "failed",
               "fix the build, or the suite's `artifacts`");
    name_cases(result, is_inconclusive, FINDING_INCONCLUSIVE, "gave no answer",
               "give them what they need, or declare them `optional`");
    name_cases(result, is_flaky, FINDING_FLAKY, "passed only on a retry",
               "look for the race; --repeat helps to bring it out");
}

/* Until now they were findings, so that a retry would run the tests that were not reached. */
static void demote_consequences(SuiteResult *result)
{
    if (!findings_contain(result->findings, FINDING_TEST_FAILED))
        return;
    for (guint i = result->findings->len; i-- > 0;) {
        Finding *finding = result->findings->pdata[i];
        if (finding->follows_failure) {
            g_ptr_array_add(result->notes, g_steal_pointer(&finding->message));
            g_ptr_array_remove_index(result->findings, i);
        }
    }
}

/* Checks that stand beside a command must not hide that it ran no test. */
static gint64 count_checks_aside(const SuiteResult *result, const Suite *suite)
{
    if (suite->artifacts == NULL || suite_only_checks_artifacts(suite))
        return 0;
    gint64 count = 0;
    for (guint i = 0; i < result->report->cases->len; i++)
        count += report_case(result->report, i)->artifact_check;
    return count;
}

static void report_empty(SuiteResult *result, const Suite *suite)
{
    gint64 total = result->counts.total - count_checks_aside(result, suite);
    if (suite->origin == SUITE_EMPTY_EACH)
        findings_add(result->findings, FINDING_NO_TESTS,
                     "fix the pattern, or build what it should match", "`each: %s` matches nothing",
                     suite->each);
    else if (total > 0)
        findings_add(result->findings, FINDING_NO_TESTS, "find out why they are skipped",
                     "no test was executed: %" G_GINT64_FORMAT " found, and all skipped", total);
    else
        findings_add(result->findings, FINDING_NO_TESTS,
                     "check that the tests are built, and that the tool finds them",
                     "no test was found");
}

static void weigh(SuiteResult *result, const Suite *suite)
{
    /* A failure beside a conflicting process is no evidence, unless a policy has weighed that. */
    gboolean is_spoilt = findings_contain(result->findings, FINDING_CONTENDED) &&
                         suite->policy.choices[FINDING_CONTENDED] == POLICY_UNSET;
    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        finding->severity = weight_of_finding(finding, &suite->policy);
        if (is_spoilt)
            finding->severity = MIN(finding->severity, SEVERITY_UNTRUSTED);
        if (finding->suite == NULL)
            finding->suite = g_strdup(result->id);
    }
}

static gboolean is_blocked(SuiteResult *result, const Suite *suite)
{
    weigh(result, suite);
    return weight_heaviest(result->findings) >= SEVERITY_UNTRUSTED;
}

static gboolean must_execute(const Suite *suite)
{
    return suite->min_tests > 0 ||
           (suite->origin != SUITE_MEMBER && suite->origin != SUITE_DETECTED);
}

void verdict_judge_suite(SuiteResult *result, const Suite *suite)
{
    result->counts = report_counts(result->report);
    quarantine_count(result);
    gint64 checks_aside = count_checks_aside(result, suite);
    gint64 tests = counts_executed(&result->counts) - checks_aside;
    gint64 executed = tests + result->quarantined_failed;
    gint64 counted = tests - result->quarantined_passed;
    /* A suite that broke down has too few tests for that reason, which is said already. */
    gboolean floors_apply = !result->partial && !result->left_out && !is_blocked(result, suite);
    examine_cases(result);
    if (floors_apply && executed == 0 && must_execute(suite) && !is_blocked(result, suite))
        report_empty(result, suite);
    if (floors_apply && counted < suite->min_tests && (executed > 0 || !is_blocked(result, suite)))
        findings_add(result->findings, FINDING_TOO_FEW_TESTS,
                     "find the missing tests, or lower `min-tests` if they were removed on purpose",
                     "%" G_GINT64_FORMAT " test%s executed, and `min-tests` is %u", counted,
                     wording_plural(counted), suite->min_tests);

    if (suite->keep_output) /* They may quote the output, and notes are not withheld. */
        demote_consequences(result);
    weigh(result, suite);
    weight_drop_allowed(result->findings);
    result->verdict = weight_verdict(weight_heaviest(result->findings));
    if (result->interrupted && result->verdict != VERDICT_FAILED)
        result->verdict = VERDICT_INTERRUPTED;
    else if (result->verdict == VERDICT_PASSED && result->reused)
        result->verdict = VERDICT_REUSED;
    else if (result->verdict == VERDICT_PASSED && executed + checks_aside == 0)
        result->verdict = VERDICT_SKIPPED;
}

void verdict_judge_shard_suite(SuiteResult *result, const Suite *suite)
{
    Suite without_floor = *suite;
    without_floor.min_tests = 0;
    without_floor.origin = SUITE_MEMBER;
    verdict_judge_suite(result, &without_floor);
}

void verdict_reopen_findings(GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding->tentative = finding->severity == SEVERITY_WARNING;
    }
}

void verdict_reopen_suite(SuiteResult *result)
{
    for (guint i = result->findings->len; i-- > 0;) {
        FindingCode code = ((const Finding *)result->findings->pdata[i])->code;
        if (code == FINDING_TEST_FAILED || code == FINDING_ARTIFACT ||
            code == FINDING_INCONCLUSIVE || (code == FINDING_FLAKY && result->counts.flaky > 0))
            g_ptr_array_remove_index(result->findings, i);
    }
    verdict_reopen_findings(result->findings);
}
