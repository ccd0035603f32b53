#include "engine/withhold.h"

/* What stands in for the messages that can quote a log or a report. */
static const char *const plain_messages[FINDING_CODE_COUNT] = {
    [FINDING_RUN_ERROR] = "the report holds an error outside any test",
    [FINDING_LOG_MATCH] = "the log matches `fail-on-log`",
    [FINDING_NOT_STARTED] = "it did not start, or did not get to its end",
    [FINDING_INCOMPLETE_RESULTS] = "its results are incomplete",
    [FINDING_FLAKY] = "passed only on a retry",
};

static void replace(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

void withhold_output(SuiteResult *result)
{
    Report *report = result->report;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        test->message = test->detail = NULL;
    }
    g_ptr_array_set_size(report->errors, 0);
    report->defect = NULL;

    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        replace(&finding->detail, NULL);
        if (plain_messages[finding->code] != NULL)
            replace(&finding->message, plain_messages[finding->code]);
    }
    if (result->verdict == VERDICT_FAILED || result->verdict == VERDICT_UNTRUSTED)
        g_ptr_array_add(result->notes,
                        g_strdup("its output is not kept (`keep-output: false`); -v shows it"));
}
