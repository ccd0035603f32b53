#include "results/nunit.h"

typedef struct {
    char *name;
    NunitSuiteState state;
    gboolean is_theory;
    char *error; /* What to say if the failure proves to be its own. */
    guint first_case, failures_before, errors_before;
    gsize traits_before;
} OpenSuite;

typedef struct {
    XmlReport xml;
    const NunitDialect *dialect;
    GArray *suites;
    GString *inherited_traits;
    guint failures;
} Nunit;

void nunit_begin_by_full_name(Draft *draft, const char *full_name)
{
    const char *last_dot = NULL;
    gint64 nesting = 0;
    gboolean quoted = FALSE;
    for (const char *at = full_name; text_is_set(at); at++) {
        if (quoted && at[0] == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && (*at == '(' || *at == '<'))
            nesting++;
        else if (!quoted && (*at == ')' || *at == '>'))
            nesting--;
        else if (!quoted && nesting == 0 && *at == '.')
            last_dot = at;
    }
    g_autofree char *fixture =
        last_dot != NULL ? g_strndup(full_name, (gsize)(last_dot - full_name)) : NULL;
    draft_begin(draft, fixture, NULL, full_name);
}

static OpenSuite *innermost(const Nunit *nunit)
{
    return &g_array_index(nunit->suites, OpenSuite, nunit->suites->len - 1);
}

static void begin_suite(Nunit *nunit, XmlAttributes attributes)
{
    const char *name = xml_attribute(attributes, "fullname");
    if (name == NULL)
        name = xml_attribute(attributes, "name");
    OpenSuite suite = {
        .name = g_strdup(text_is_set(name) ? name : "the run"),
        .state = nunit->dialect->suite_state(attributes),
        .is_theory = text_is(xml_attribute(attributes, "type"), "Theory"),
        .first_case = nunit->xml.report->cases->len,
        .failures_before = nunit->failures,
        .errors_before = nunit->xml.report->errors->len,
        .traits_before = nunit->inherited_traits->len,
    };
    g_array_append_val(nunit->suites, suite);
}

static void describe_suite_failure(Nunit *nunit)
{
    OpenSuite *suite = innermost(nunit);
    g_autofree char *heading = g_strdup_printf("%s failed outside its tests", suite->name);
    g_free(suite->error);
    suite->error = draft_take_error(&nunit->xml.draft, heading);
}

/* A theory reports each row that its assumptions reject as inconclusive. */
static void excuse_rejected_rows(Report *report, guint first_case)
{
    gboolean any_passed = FALSE;
    for (guint i = first_case; i < report->cases->len; i++)
        any_passed |= report_case(report, i)->status == CASE_PASSED;
    for (guint i = first_case; any_passed && i < report->cases->len; i++) {
        if (report_case(report, i)->status == CASE_INCONCLUSIVE)
            report_case(report, i)->status = CASE_SKIPPED;
    }
}

static void end_suite(Nunit *nunit)
{
    Report *report = nunit->xml.report;
    OpenSuite *suite = innermost(nunit);
    if (suite->is_theory)
        excuse_rejected_rows(report, suite->first_case);
    gboolean is_own_failure =
        suite->state == NUNIT_SUITE_BROKEN ||
        (suite->state == NUNIT_SUITE_FAILED && nunit->failures == suite->failures_before);
    if (is_own_failure && report->errors->len == suite->errors_before) {
        if (suite->error == NULL)
            describe_suite_failure(nunit);
        report_add_error(report, "%s", suite->error);
    }
    g_string_truncate(nunit->inherited_traits, suite->traits_before);
    g_array_set_size(nunit->suites, nunit->suites->len - 1);
}

static void commit_case(Nunit *nunit)
{
    if (!nunit->xml.draft.open)
        return;
    nunit->failures += nunit->xml.draft.test.status == CASE_FAILED;
    draft_commit(&nunit->xml.draft);
}

static void add_trait(Nunit *nunit, const char *name, const char *value)
{
    /* NUnit's own bookkeeping starts with an underscore. */
    if (name == NULL || name[0] == '_' || text_is(name, "Description"))
        return;
    if (nunit->xml.draft.open)
        draft_add_trait(&nunit->xml.draft, name, value);
    else if (text_is(name, "Category"))
        traits_append(nunit->inherited_traits, name, value);
}

static void read_root(Nunit *nunit, XmlAttributes attributes)
{
    nunit->xml.announced = count_from_text(xml_attribute(attributes, "total"));
    /* A bare suite is the root in either format. */
    if (xml_attribute(attributes, "success") != NULL)
        nunit->dialect = &nunit2_dialect;
}

static void on_start(XmlReport *xml, const char *name, XmlAttributes attributes)
{
    Nunit *nunit = (Nunit *)xml;
    Draft *draft = &xml->draft;
    if (xml->depth == 1)
        read_root(nunit, attributes);
    if (xml->depth == 1 || text_is(name, "test-suite")) {
        commit_case(nunit);
        begin_suite(nunit, attributes);
    } else if (text_is(name, "test-case")) {
        commit_case(nunit);
        nunit->dialect->begin_case(draft, attributes);
        if (nunit->inherited_traits->len > 0)
            g_string_assign(draft->traits, nunit->inherited_traits->str);
    } else if (text_is(name, "message")) {
        xml_report_capture(xml, &draft->message);
    } else if (text_is(name, "stack-trace")) {
        xml_report_capture(xml, &draft->detail);
    } else if (text_is(name, "output")) {
        xml_report_capture(xml, draft->open ? &draft->output : NULL);
    } else if (text_is(name, "assertions")) {
        xml_report_capture(xml, NULL);
    } else if (text_is(name, "property")) {
        add_trait(nunit, xml_attribute(attributes, "name"), xml_attribute(attributes, "value"));
    } else if (text_is(name, "category")) {
        add_trait(nunit, "Category", xml_attribute(attributes, "name"));
    }
}

static void on_end(XmlReport *xml, const char *name)
{
    Nunit *nunit = (Nunit *)xml;
    if (text_is(name, "test-case"))
        commit_case(nunit);
    else if (xml->depth == 1 || text_is(name, "test-suite"))
        end_suite(nunit);
    else if (!xml->draft.open && (text_is(name, "failure") || text_is(name, "reason")))
        describe_suite_failure(nunit);
}

static void clear_suite(gpointer data)
{
    OpenSuite *suite = data;
    g_free(suite->name);
    g_free(suite->error);
}

gboolean nunit_read(const NunitDialect *dialect, TextSource *source, Report *report, GError **error)
{
    g_autoptr(GArray) suites = g_array_new(FALSE, FALSE, sizeof(OpenSuite));
    g_array_set_clear_func(suites, clear_suite);
    g_autoptr(GString) traits = g_string_new(NULL);
    Nunit nunit = {.xml = {.start = on_start, .end = on_end},
                   .dialect = dialect,
                   .suites = suites,
                   .inherited_traits = traits};
    return xml_report_read(&nunit.xml, source, report, error);
}
