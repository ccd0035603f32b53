#include "report/failures.h"

#include "base/escape.h"
#include "model/filter.h"

#include <string.h>

enum {
    MOST_PAGES = 1000,
    SMALLEST_GROUP = 4,
};

/* A message such as "Failed", or a command's exit status, names no cause: the detail does. */
static const char *telling_detail(const Failure *failure)
{
    const TestCase *test = failure->test;
    gboolean is_terse = strchr(test->message, ' ') == NULL || failure->suite->counts.total == 1;
    return is_terse && test->detail != NULL ? test->detail : "";
}

static guint hash_cause(gconstpointer data)
{
    const Failure *failure = data;
    return g_str_hash(failure->test->message) * 31 + g_str_hash(telling_detail(failure));
}

static gboolean have_same_cause(gconstpointer left, gconstpointer right)
{
    const Failure *a = left;
    const Failure *b = right;
    return strcmp(a->test->message, b->test->message) == 0 &&
           strcmp(telling_detail(a), telling_detail(b)) == 0;
}

static void group_by_cause(GArray *failures)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_cause, have_same_cause);
    for (guint i = failures->len; i-- > 0;) {
        Failure *failure = &g_array_index(failures, Failure, i);
        if (failure->test->message == NULL || *failure->test->message == '\0')
            continue;
        Failure *later = g_hash_table_lookup(firsts, failure);
        if (later != NULL) {
            failure->next_alike = later;
            failure->alike_count = later->alike_count + 1;
            later->alike_count = 0;
            later->is_repeat = TRUE;
        }
        g_hash_table_add(firsts, failure);
    }
    for (guint i = 0; i < failures->len; i++) {
        Failure *failure = &g_array_index(failures, Failure, i);
        if (failure->is_repeat || failure->alike_count + 1 >= SMALLEST_GROUP)
            continue;
        if (failure->next_alike != NULL)
            g_array_index(failures, Failure, failure->next_alike->number - 1).is_repeat = FALSE;
        failure->next_alike = NULL;
        failure->alike_count = 0;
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
            Failure failure = {.suite = suite, .test = test, .number = failures->len + 1};
            g_array_append_val(failures, failure);
        }
    }
    group_by_cause(failures);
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
    if (suite->rerun == NULL || !suite->selects_cases)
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
