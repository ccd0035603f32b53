#include "verdict/quarantine.h"

#include <string.h>

static gboolean is_for_suite(const Quarantine *entry, const Suite *suite)
{
    return entry->suite == NULL || strcmp(entry->suite, suite->id) == 0 ||
           strcmp(entry->suite, suite->name) == 0 || strcmp(entry->suite, suite->group) == 0;
}

/* An entry also covers the test's rows of arguments, and its subtests. */
static gboolean covers(const Quarantine *entry, const TestCase *test)
{
    if (!g_str_has_prefix(test->name, entry->test))
        return FALSE;
    const char *rest = test->name + strlen(entry->test);
    return rest[0] == '\0' || strchr("([/", rest[0]) != NULL || g_str_has_prefix(rest, " (");
}

void quarantine_apply(const GArray *entries, const Suite *suite, Report *report)
{
    for (guint n = 0; entries != NULL && n < entries->len; n++) {
        const Quarantine *entry = &g_array_index(entries, Quarantine, n);
        if (entry->has_expired || !is_for_suite(entry, suite))
            continue;
        for (guint i = 0; i < report->cases->len; i++) {
            TestCase *test = report_case(report, i);
            if (!covers(entry, test) ||
                (test->status != CASE_PASSED && test->status != CASE_FAILED))
                continue;
            test->quarantined = TRUE;
            if (test->status == CASE_FAILED)
                test->status = CASE_SKIPPED;
        }
    }
}

static void report_entry(const Quarantine *entry, SuiteResult *result)
{
    gboolean matches = FALSE;
    guint excused = 0;
    const TestCase *failure = NULL;
    for (guint i = 0; i < result->report->cases->len; i++) {
        const TestCase *test = report_case(result->report, i);
        if (!covers(entry, test) || !(test->quarantined || entry->has_expired))
            continue;
        matches = TRUE;
        if (test->quarantined && test->status == CASE_SKIPPED && excused++ == 0)
            failure = test;
    }
    if (!matches)
        return;
    if (entry->has_expired || failure == NULL) {
        g_ptr_array_add(result->notes,
                        g_strdup_printf("%s %s %s: %s", entry->test,
                                        entry->has_expired ? "blocks again, as its quarantine ended"
                                                           : "passed, and is in quarantine until",
                                        entry->until, entry->reason));
        return;
    }
    g_autofree char *rows = g_strdup_printf(" in %u cases", excused);
    findings_add(result->findings, FINDING_QUARANTINED, "mend it before that day",
                 "%s failed%s, and is in quarantine until %s: %s", entry->test,
                 excused > 1 ? rows : "", entry->until, entry->reason)
        ->detail = g_strdup(failure->message != NULL ? failure->message : failure->detail);
}

void quarantine_report(const GArray *entries, const Suite *suite, SuiteResult *result)
{
    if (entries == NULL)
        return;
    for (guint n = 0; n < entries->len; n++) {
        const Quarantine *entry = &g_array_index(entries, Quarantine, n);
        if (is_for_suite(entry, suite))
            report_entry(entry, result);
    }
}

void quarantine_count(SuiteResult *result)
{
    result->quarantined_passed = result->quarantined_failed = 0;
    for (guint i = 0; i < result->report->cases->len; i++) {
        const TestCase *test = report_case(result->report, i);
        result->quarantined_passed += test->quarantined && test->status == CASE_PASSED;
        result->quarantined_failed += test->quarantined && test->status == CASE_SKIPPED;
    }
}

/* Whether the entry is known to match nothing: a suite that did not run to its end may hold it. */
static gboolean is_unmatched(const Quarantine *entry, const GPtrArray *suites, const RunResult *run)
{
    for (guint n = 0; n < run->suites->len; n++) {
        const SuiteResult *result = run->suites->pdata[n];
        if (!is_for_suite(entry, suites->pdata[n]))
            continue;
        if (result->report->cases->len != result->counts.total || result->left_out ||
            (result->verdict != VERDICT_PASSED && result->verdict != VERDICT_SKIPPED &&
             !(result->reused && !result->partial) &&
             !findings_contain(result->findings, FINDING_TEST_FAILED)))
            return FALSE;
        for (guint i = 0; i < result->report->cases->len; i++) {
            if (covers(entry, report_case(result->report, i)))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean quarantine_is_for_opt_in_lane(const Quarantine *entry, const GPtrArray *declared)
{
    for (guint i = 0; entry->suite != NULL && i < declared->len; i++) {
        const Suite *suite = declared->pdata[i];
        if (suite->lane->opt_in && is_for_suite(entry, suite))
            return TRUE;
    }
    return FALSE;
}

void quarantine_report_unmatched(const GArray *entries, const GPtrArray *declared,
                                 const GPtrArray *suites, RunResult *run)
{
    for (guint n = 0; entries != NULL && n < entries->len; n++) {
        const Quarantine *entry = &g_array_index(entries, Quarantine, n);
        if (quarantine_is_for_opt_in_lane(entry, declared) || !is_unmatched(entry, suites, run))
            continue;
        findings_add(
            run->findings, FINDING_QUARANTINED,
            "give the test's full name, or remove the entry; for an opt-in lane, add `suite`",
            "the quarantine entry '%s' matches no test (%s)", entry->test, entry->place);
    }
}
