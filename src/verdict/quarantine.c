#include "verdict/quarantine.h"

#include <string.h>

static gboolean is_for_suite(const Quarantine *entry, const Suite *suite)
{
    return entry->suite == NULL || strcmp(entry->suite, suite->id) == 0 ||
           strcmp(entry->suite, suite->name) == 0 || strcmp(entry->suite, suite->group) == 0;
}

/* From a test's name to the GPtrArray of its entries. */
static GHashTable *index_entries(const GArray *entries)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint n = 0; n < entries->len; n++) {
        Quarantine *entry = &g_array_index(entries, Quarantine, n);
        if (!g_hash_table_contains(index, entry->test))
            g_hash_table_insert(index, entry->test, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, entry->test), entry);
    }
    return index;
}

/* An entry also covers the test's rows of arguments, and its subtests. */
static gboolean may_end_name(const char *rest)
{
    return *rest == '\0' || *rest == '(' || *rest == '[' || *rest == '/' ||
           (*rest == ' ' && rest[1] == '(');
}

typedef struct {
    const Quarantine *entry;
    TestCase *test;
} Match;

/* A Match for each of the suite's entries that covers a case, in the order of the cases. */
static GArray *find_matches(GHashTable *index, const Suite *suite, const Report *report)
{
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(Match));
    g_autoptr(GString) start = g_string_new(NULL);
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        for (gsize length = strlen(test->name); length > 0; length--) {
            if (!may_end_name(test->name + length))
                continue;
            g_string_append_len(g_string_truncate(start, 0), test->name, (gssize)length);
            const GPtrArray *named = g_hash_table_lookup(index, start->str);
            for (guint n = 0; named != NULL && n < named->len; n++) {
                if (is_for_suite(named->pdata[n], suite))
                    g_array_append_vals(matches, &(Match){named->pdata[n], test}, 1);
            }
        }
    }
    return matches;
}

void quarantine_apply(const GArray *entries, const Suite *suite, Report *report)
{
    if (entries == NULL)
        return;
    g_autoptr(GHashTable) index = index_entries(entries);
    g_autoptr(GArray) matches = find_matches(index, suite, report);
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        TestCase *test = match->test;
        if (match->entry->has_expired ||
            (test->status != CASE_PASSED && test->status != CASE_FAILED))
            continue;
        test->quarantined = TRUE;
        if (test->status == CASE_FAILED)
            test->status = CASE_SKIPPED;
    }
}

/* How one entry's cases fared. */
typedef struct {
    gboolean matches;
    guint excused;
    const TestCase *failure;
} Tally;

static void report_entry(const Quarantine *entry, const Tally *tally, SuiteResult *result)
{
    const TestCase *failure = tally->failure;
    guint excused = tally->excused;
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
    g_autoptr(GHashTable) index = index_entries(entries);
    g_autoptr(GArray) matches = find_matches(index, suite, result->report);
    g_autofree Tally *tallies = g_new0(Tally, entries->len);
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        const TestCase *test = match->test;
        Tally *tally = &tallies[match->entry - &g_array_index(entries, Quarantine, 0)];
        tally->matches |= test->quarantined || match->entry->has_expired;
        if (test->quarantined && test->status == CASE_SKIPPED && tally->excused++ == 0)
            tally->failure = test;
    }
    for (guint n = 0; n != entries->len; n++) {
        if (tallies[n].matches)
            report_entry(&g_array_index(entries, Quarantine, n), &tallies[n], result);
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

/* A suite that did not run to its end may hold the entry's test. */
static gboolean saw_every_case(const Quarantine *entry, const GPtrArray *suites,
                               const RunResult *run)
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
    if (entries == NULL)
        return;
    g_autoptr(GHashTable) index = index_entries(entries);
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint n = 0; n < run->suites->len; n++) {
        const SuiteResult *result = run->suites->pdata[n];
        g_autoptr(GArray) matches = find_matches(index, suites->pdata[n], result->report);
        for (guint i = 0; i < matches->len; i++)
            g_hash_table_add(matched, (gpointer)g_array_index(matches, Match, i).entry);
    }
    for (guint n = 0; n < entries->len; n++) {
        const Quarantine *entry = &g_array_index(entries, Quarantine, n);
        if (g_hash_table_contains(matched, entry) ||
            quarantine_is_for_opt_in_lane(entry, declared) || !saw_every_case(entry, suites, run))
            continue;
        findings_add(
            run->findings, FINDING_QUARANTINED,
            "give the test's full name, or remove the entry; for an opt-in lane, add `suite`",
            "the quarantine entry '%s' matches no test (%s)", entry->test, entry->place);
    }
}
