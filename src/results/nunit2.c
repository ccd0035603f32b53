/* The XML of NUnit 2, which Pester and others still write. */
#include "results/nunit.h"

static gboolean says(XmlAttributes attributes, const char *name, const char *word)
{
    const char *value = xml_attribute(attributes, name);
    return value != NULL && g_ascii_strcasecmp(value, word) == 0;
}

static CaseStatus status_of(XmlAttributes attributes)
{
    static const struct {
        const char *word;
        CaseStatus status;
    } results[] = {
        {"Success", CASE_PASSED},  {"Passed", CASE_PASSED},
        {"Failure", CASE_FAILED},  {"Failed", CASE_FAILED},
        {"Error", CASE_FAILED},    {"Cancelled", CASE_FAILED},
        {"Ignored", CASE_SKIPPED}, {"NotRunnable", CASE_FAILED},
        {"Skipped", CASE_SKIPPED}, {"Inconclusive", CASE_INCONCLUSIVE},
    };
    const char *result = xml_attribute(attributes, "result");
    for (gsize i = 0; result != NULL && i < G_N_ELEMENTS(results); i++) {
        if (g_ascii_strcasecmp(result, results[i].word) == 0)
            return results[i].status;
    }
    if (says(attributes, "executed", "false"))
        return CASE_SKIPPED;
    if (says(attributes, "success", "true"))
        return CASE_PASSED;
    return says(attributes, "success", "false") ? CASE_FAILED : CASE_INCONCLUSIVE;
}

static void begin_case(Draft *draft, XmlAttributes attributes)
{
    nunit_begin_by_full_name(draft, xml_attribute(attributes, "name"));
    draft->test.status = (guint8)status_of(attributes);
    draft->test.seconds = seconds_from_text(xml_attribute(attributes, "time"));
}

static NunitSuiteState suite_state(XmlAttributes attributes)
{
    if (says(attributes, "result", "Error") || says(attributes, "result", "Cancelled"))
        return NUNIT_SUITE_BROKEN;
    return status_of(attributes) == CASE_FAILED ? NUNIT_SUITE_FAILED : NUNIT_SUITE_SOUND;
}

const NunitDialect nunit2_dialect = {begin_case, suite_state};

static gboolean read_nunit2(TextSource *source, Report *report, GError **error)
{
    return nunit_read(&nunit2_dialect, source, report, error);
}

const Format format_nunit2 = {
    .name = "nunit2",
    .roots = (const char *const[]){"test-results", NULL},
    .read = read_nunit2,
};
