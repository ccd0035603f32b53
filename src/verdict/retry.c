#include "verdict/retry.h"

#include <string.h>

enum {
    FEWEST_HOPELESS_FAILURES = 5
};

/* A fault of one attempt, which a whole attempt without it outdates. */
static gboolean is_breakdown(const Finding *finding)
{
    switch (finding->code) {
    case FINDING_EXIT_STATUS:
    case FINDING_CRASHED:
    case FINDING_TIMEOUT:
    case FINDING_RUN_ERROR:
    case FINDING_LOG_MATCH:
    case FINDING_NO_RESULTS:
    case FINDING_STALE_RESULTS:
    case FINDING_INCOMPLETE_RESULTS:
        return TRUE;
    default:
        return FALSE;
    }
}

static const Finding *first_breakdown(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        if (is_breakdown(findings->pdata[i]))
            return findings->pdata[i];
    }
    return NULL;
}

RetryScope retry_scope(const SuiteResult *attempt)
{
    if (attempt->interrupted || findings_contain(attempt->findings, FINDING_NOT_STARTED) ||
        findings_contain(attempt->findings, FINDING_MEMORY_LIMIT))
        return RETRY_NOTHING;
    Counts counts = report_counts(attempt->report);
    if (counts.failed >= FEWEST_HOPELESS_FAILURES && counts.failed > counts.passed)
        return RETRY_HOPELESS;
    if (first_breakdown(attempt->findings) != NULL)
        return RETRY_WHOLE;
    return counts.failed > 0 ? RETRY_FAILED_CASES : RETRY_NOTHING;
}

GPtrArray *retry_failed_names(const SuiteResult *attempt)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < attempt->report->cases->len; i++) {
        const TestCase *test = report_case(attempt->report, i);
        if (test->status == CASE_FAILED && g_hash_table_add(seen, (gpointer)test->name))
            g_ptr_array_add(names, (gpointer)test->name);
    }
    return names;
}

/* Names repeat, so each name has a count of its outcomes. */
typedef struct {
    guint passed, failed;
    gboolean flaky;
    const TestCase *failure;
} Outcomes;

static GHashTable *outcomes_by_name(const Report *report)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        Outcomes *outcomes = g_hash_table_lookup(table, test->name);
        if (outcomes == NULL) {
            outcomes = g_new0(Outcomes, 1);
            g_hash_table_insert(table, (gpointer)test->name, outcomes);
        }
        outcomes->passed += test->status == CASE_PASSED;
        outcomes->failed += test->status == CASE_FAILED;
        outcomes->flaky |= test->flaky;
        if (test->status == CASE_FAILED)
            outcomes->failure = test;
    }
    return table;
}

static const Outcomes *outcomes_of(GHashTable *table, const char *name)
{
    static const Outcomes none;
    const Outcomes *found = g_hash_table_lookup(table, name);
    return found != NULL ? found : &none;
}

static gboolean is_cleared(const Outcomes *before, const Outcomes *after)
{
    return after->failed == 0 && after->passed >= before->passed + before->failed;
}

/* The earlier cases stand, and each failed one takes its new outcome. */
static void merge_chosen_cases(Report *sum, const Report *later, gboolean later_is_sound)
{
    g_autoptr(GHashTable) before = outcomes_by_name(sum);
    g_autoptr(GHashTable) after = outcomes_by_name(later);
    for (guint i = 0; later_is_sound && i < sum->cases->len; i++) {
        TestCase *test = report_case(sum, i);
        if (test->status == CASE_FAILED &&
            is_cleared(outcomes_of(before, test->name), outcomes_of(after, test->name))) {
            test->status = CASE_PASSED;
            test->flaky = TRUE;
        }
    }
    /* A tool may run more than it was asked to, and a failure among those counts. */
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sum->cases->len; i++) {
        TestCase *test = report_case(sum, i);
        const TestCase *failure = outcomes_of(after, test->name)->failure;
        if (failure != NULL && outcomes_of(before, test->name)->failed == 0 &&
            !g_hash_table_contains(counted, test->name)) {
            test->status = CASE_FAILED;
            test->flaky = FALSE;
            test->message = report_text(sum, failure->message);
            test->detail = report_text(sum, failure->detail);
        }
        g_hash_table_add(counted, (gpointer)test->name);
    }
    for (guint i = 0; i < later->cases->len; i++) {
        const TestCase *test = report_case(later, i);
        if (test->status == CASE_FAILED && !g_hash_table_contains(counted, test->name))
            report_copy_case(sum, test);
    }
}

/* The later cases stand, with the earlier failures that they do not answer. */
static Report *merge_whole_cases(const SuiteResult *sum, const Report *later)
{
    g_autoptr(GHashTable) before = outcomes_by_name(sum->report);
    g_autoptr(GHashTable) after = outcomes_by_name(later);
    Report *merged = report_new();
    for (guint i = 0; i < later->cases->len; i++) {
        const TestCase *test = report_case(later, i);
        const Outcomes *was = outcomes_of(before, test->name);
        const Outcomes *now = outcomes_of(after, test->name);
        if (was->failed > 0 && now->failed + now->passed == 0)
            continue;
        TestCase *copy = report_copy_case(merged, test);
        if (test->status == CASE_PASSED &&
            (was->flaky || (was->failed > 0 && is_cleared(was, now))))
            copy->flaky = TRUE;
    }
    for (guint i = 0; i < sum->report->cases->len; i++) {
        const TestCase *test = report_case(sum->report, i);
        const Outcomes *now = outcomes_of(after, test->name);
        /* A command that broke down before its report was its own case, and is no longer. */
        gboolean stood_for_suite = g_strcmp0(test->name, sum->name) == 0 &&
                                   sum->report->cases->len == 1 &&
                                   !g_hash_table_contains(after, test->name);
        if (test->status == CASE_FAILED && now->failed == 0 && !stood_for_suite &&
            !is_cleared(outcomes_of(before, test->name), now))
            report_copy_case(merged, test);
    }
    for (guint i = 0; i < later->unfinished->len; i++)
        report_add_unfinished(merged, later->unfinished->pdata[i]);
    return merged;
}

/* An earlier breakdown is forgiven by a sound attempt, and otherwise gives way only to its like. */
static void outdate_breakdowns(SuiteResult *sum, const SuiteResult *later, gboolean later_is_sound)
{
    for (guint i = sum->findings->len; i-- > 0;) {
        const Finding *finding = sum->findings->pdata[i];
        if (is_breakdown(finding) &&
            (later_is_sound || findings_contain(later->findings, finding->code)))
            g_ptr_array_remove_index(sum->findings, i);
    }
}

void retry_merge(SuiteResult *sum, SuiteResult *later, gboolean later_was_whole)
{
    Counts later_counts = report_counts(later->report);
    gint64 had_passed = report_counts(sum->report).passed;
    if (later_was_whole && later_counts.total > 0 && later_counts.total < had_passed &&
        first_breakdown(later->findings) == NULL)
        findings_add(later->findings, FINDING_INCOMPLETE_RESULTS,
                     "find what the earlier attempt left behind that hides tests",
                     "the retry found only %" G_GINT64_FORMAT
                     " of the tests, though %" G_GINT64_FORMAT " had passed before it",
                     later_counts.total, had_passed);
    gboolean later_is_sound = first_breakdown(later->findings) == NULL &&
                              !findings_contain(later->findings, FINDING_NOT_STARTED) &&
                              counts_executed(&later_counts) > 0;
    if (later_was_whole) {
        Report *merged = merge_whole_cases(sum, later->report);
        Counts counts = report_counts(merged);
        const Finding *breakdown = first_breakdown(sum->findings);
        if (later_is_sound && counts.failed == 0 && counts.flaky == 0) {
            findings_add(sum->findings, FINDING_FLAKY,
                         "look for the race; --repeat helps to bring it out",
                         "passed only on a retry; before that: %s",
                         breakdown != NULL ? breakdown->message : "the command failed");
        }
        outdate_breakdowns(sum, later, later_is_sound);
        report_free(sum->report);
        sum->report = merged;
    } else {
        merge_chosen_cases(sum->report, later->report, later_is_sound);
    }
    findings_absorb(sum->findings, later->findings);
}
