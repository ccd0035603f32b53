/* The XML of NUnit 3 and later, which Unity writes too. `label` can be free text. */
#include "results/nunit.h"

/* Unity adds the site: "Failed(Child)". */
static gboolean result_is(const char *result, const char *word)
{
    return result != NULL && text_after(result, word) != NULL;
}

static CaseStatus status_of(const char *result)
{
    if (result_is(result, "Passed") || result_is(result, "Warning"))
        return CASE_PASSED;
    if (result_is(result, "Failed") || result_is(result, "Error"))
        return CASE_FAILED;
    /* A list of tests that were only discovered has no results. */
    return result == NULL || result_is(result, "Skipped") ? CASE_SKIPPED : CASE_INCONCLUSIVE;
}

static void begin_case(Draft *draft, XmlAttributes attributes)
{
    const char *name = xml_attribute(attributes, "name");
    const char *full_name = xml_attribute(attributes, "fullname");
    const char *class_name = xml_attribute(attributes, "classname");
    if (full_name == NULL)
        draft_begin(draft, class_name, ".", name);
    else if (class_name != NULL && text_is(name, name_without_fixture(full_name, class_name)))
        draft_begin(draft, class_name, NULL, full_name);
    else
        nunit_begin_by_full_name(draft, full_name);
    const char *duration = xml_attribute(attributes, "duration");
    draft->test.seconds =
        seconds_from_text(duration != NULL ? duration : xml_attribute(attributes, "time"));
    draft->test.status = (guint8)status_of(xml_attribute(attributes, "result"));
}

static NunitSuiteState suite_state(XmlAttributes attributes)
{
    if (status_of(xml_attribute(attributes, "result")) != CASE_FAILED)
        return NUNIT_SUITE_SOUND;
    const char *site = xml_attribute(attributes, "site");
    const char *label = xml_attribute(attributes, "label");
    if (text_is(site, "Parent"))
        return NUNIT_SUITE_SOUND;
    gboolean broken = text_is(site, "SetUp") || text_is(site, "TearDown") ||
                      text_is(label, "Cancelled") ||
                      (text_is(label, "Invalid") && !text_is(site, "Child"));
    return broken ? NUNIT_SUITE_BROKEN : NUNIT_SUITE_FAILED;
}

static gboolean read_nunit3(TextSource *source, Report *report, GError **error)
{
    static const NunitDialect dialect = {begin_case, suite_state};
    return nunit_read(&dialect, source, report, error);
}

const Format format_nunit3 = {
    .name = "nunit3",
    .roots = (const char *const[]){"test-run", "test-suite", NULL},
    .read = read_nunit3,
};
