#include "report/failures.h"

#include "base/escape.h"
#include "model/filter.h"
#include "report/cause.h"

#include <string.h>

enum {
    MOST_PAGES = 1000,
    SMALLEST_GROUP = 4,
};

typedef struct {
    guint64 cause;
    Failure *failure;
} Clue;

static int by_cause(gconstpointer left, gconstpointer right)
{
    guint64 a = ((const Clue *)left)->cause;
    guint64 b = ((const Clue *)right)->cause;
    return (a > b) - (a < b);
}

/* Groups the failures that are in no group yet. The sort keeps the order of equals. */
static void group_by(GArray *failures, guint64 (*cause_of)(const Failure *))
{
    if (failures->len < SMALLEST_GROUP)
        return;
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Clue));
    for (guint i = 0; i < failures->len; i++) {
        Failure *failure = &g_array_index(failures, Failure, i);
        Clue clue = {failure->is_repeat || failure->alike_count > 0 ? 0 : cause_of(failure),
                     failure};
        if (clue.cause != 0)
            g_array_append_val(found, clue);
    }
    g_array_sort(found, by_cause);
    const Clue *clues = (const Clue *)(void *)found->data;
    for (guint first = 0, end = 0; first < found->len; first = end) {
        while (end < found->len && clues[end].cause == clues[first].cause)
            end++;
        for (guint i = first + 1; end - first >= SMALLEST_GROUP && i < end; i++) {
            clues[first].failure->alike_count++;
            clues[i - 1].failure->next_alike = clues[i].failure;
            clues[i].failure->is_repeat = TRUE;
        }
    }
}

GArray *failures_collect(const RunResult *run)
{
    GArray *failures = g_array_new(FALSE, FALSE, sizeof(Failure));
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        for (guint k = 0; suite->counts.failed > 0 && k < suite->report->cases->len; k++) {
            const TestCase *test = report_case(suite->report, k);
            if (test->status != CASE_FAILED)
                continue;
            Failure failure = {.suite = suite,
                               .test = test,
                               .number = failures->len + 1,
                               .past = past_of_case(run->past, test)};
            g_array_append_val(failures, failure);
        }
    }
    group_by(failures, cause_by_message);
    group_by(failures, cause_by_place);
    return failures;
}

char *failure_title(const Failure *failure)
{
    const SuiteResult *suite = failure->suite;
    return g_strcmp0(failure->test->name, suite->name) == 0
               ? g_strdup(suite->id)
               : g_strconcat(suite->id, ": ", failure->test->name, NULL);
}

char *failure_place(const Failure *failure)
{
    const TestCase *test = failure->test;
    if (test->file == NULL || test->line == 0)
        return g_strdup(test->file);
    return g_strdup_printf("%s:%u", test->file, test->line);
}

char *failure_rerun(const Failure *failure)
{
    const SuiteResult *suite = failure->suite;
    if (suite->rerun == NULL || !suite->selects_cases || test_name_is_masked(failure->test->name))
        return g_strdup(suite->rerun);
    g_autoptr(GString) filter = g_string_new("FullyQualifiedName=");
    filter_escape(filter, failure->test->name);
    g_autoptr(GString) option = g_string_new(" -f ");
    escape_shell(option, filter->str);

    /* What follows "--" belongs to the command, unless that is within a quoted name. */
    GString *command = g_string_new(suite->rerun);
    const char *dashes = g_strstr_len(suite->rerun, (gssize)strcspn(suite->rerun, "'"), " -- ");
    g_string_insert(command, dashes != NULL ? dashes - suite->rerun : -1, option->str);
    return g_string_free(command, FALSE);
}

char *failure_page(const Failure *failure)
{
    if (failure->number > MOST_PAGES)
        return NULL;
    g_autofree char *stem = escape_file_name(failure->test->name);
    return g_strdup_printf("failed/%03u-%s.md", failure->number, stem);
}

const char *failure_message_beside_detail(const Failure *failure)
{
    const TestCase *test = failure->test;
    if (test->message == NULL || *test->message == '\0')
        return NULL;
    return test->detail != NULL && g_str_has_prefix(test->detail, test->message) ? NULL
                                                                                 : test->message;
}

gboolean finding_repeats_cases(const Finding *finding, const SuiteResult *suite)
{
    return (finding->code == FINDING_TEST_FAILED || finding->code == FINDING_ARTIFACT) &&
           suite != NULL && suite->counts.failed > 0;
}

static void add_telling(GPtrArray *into, const GPtrArray *findings, const SuiteResult *suite,
                        Severity lightest)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (finding->severity >= lightest &&
            (finding->detail != NULL || !finding_repeats_cases(finding, suite)))
            g_ptr_array_add(into, finding);
    }
}

static int heaviest_first(gconstpointer left, gconstpointer right)
{
    const Finding *const *a = left;
    const Finding *const *b = right;
    return (int)(*b)->severity - (int)(*a)->severity;
}

GPtrArray *failures_findings(const RunResult *run, Severity lightest)
{
    GPtrArray *findings = g_ptr_array_new();
    /* The run's own come first: a failed build explains the suites that never started. */
    add_telling(findings, run->findings, NULL, lightest);
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        add_telling(findings, suite->findings, suite, lightest);
    }
    g_ptr_array_sort(findings, heaviest_first);
    return findings;
}
