#include "report/alarms.h"

#include "report/failures.h"

static void add_alarm(Report **alarms, const char *code, guint ordinal, const char *message,
                      const char *detail)
{
    if (*alarms == NULL)
        *alarms = report_new();
    /* Dashboards keep only one of the cases that share a name. */
    g_autofree char *name =
        ordinal > 1 ? g_strdup_printf("[%s] %u", code, ordinal) : g_strdup_printf("[%s]", code);
    TestCase *alarm = report_add_case(*alarms, name, CASE_FAILED);
    alarm->message = report_text(*alarms, message);
    alarm->detail = report_text(*alarms, detail);
}

Report *alarms_collect(const RunResult *run, const SuiteResult *suite)
{
    Report *alarms = NULL;
    guint seen[FINDING_CODE_COUNT] = {0};
    const GPtrArray *findings = suite != NULL ? suite->findings : run->findings;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity < SEVERITY_UNTRUSTED || finding_repeats_cases(finding, suite))
            continue;
        g_autofree char *detail = g_strjoin("\n\n", finding->hint, finding->detail, NULL);
        g_autofree char *message = suite == NULL && finding->suite != NULL
                                       ? g_strconcat(finding->suite, ": ", finding->message, NULL)
                                       : g_strdup(finding->message);
        add_alarm(&alarms, finding_kind(finding->code)->name, ++seen[finding->code], message,
                  detail);
    }
    if (suite == NULL && run->verdict == VERDICT_INTERRUPTED)
        add_alarm(&alarms, verdict_name(run->verdict), 1, "the run was ended by a signal", NULL);
    return alarms;
}
