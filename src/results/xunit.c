/* The XML of xUnit.net, versions 1 to 3. */
#include "results/xml_report.h"

typedef struct {
    XmlReport xml;
    char *error_heading; /* While inside an error that belongs to no test. */
    guint error_depth;
} Xunit;

static CaseStatus status_of(const char *result)
{
    if (text_is(result, "Pass"))
        return CASE_PASSED;
    if (text_is(result, "Fail"))
        return CASE_FAILED;
    return text_is(result, "Skip") || text_is(result, "NotRun") ? CASE_SKIPPED : CASE_INCONCLUSIVE;
}

static void begin_case(Draft *draft, XmlAttributes attributes)
{
    if (draft->open)
        draft_commit(draft);
    const char *name = xml_attribute(attributes, "name");
    const char *type = xml_attribute(attributes, "type");
    const char *method = xml_attribute(attributes, "method");
    if (name == NULL || !text_is_set(type)) {
        draft_begin(draft, type, ".", name != NULL ? name : method);
    } else if (name_without_fixture(name, type) != name) {
        draft_begin(draft, type, NULL, name);
    } else {
        g_autoptr(GString) short_name = g_string_new(NULL);
        name_append_displayed(short_name, method, name);
        draft_begin(draft, type, ".", short_name->str);
    }
    draft->test.status = (guint8)status_of(xml_attribute(attributes, "result"));
    draft->test.seconds = seconds_from_text(xml_attribute(attributes, "time"));
    draft->test.line = count_from_text(xml_attribute(attributes, "source-line"));
    draft_set_file(draft, xml_attribute(attributes, "source-file"));
}

static void begin_error(Xunit *xunit, XmlAttributes attributes)
{
    const char *name = xml_attribute(attributes, "name");
    const char *type = xml_attribute(attributes, "type");
    xunit->error_depth = xunit->xml.depth;
    xunit->error_heading = g_strdup_printf(
        "%s failed outside its tests%s%s%s", text_is_set(name) ? name : "the run",
        type != NULL ? " (" : "", type != NULL ? type : "", type != NULL ? ")" : "");
}

static void on_start(XmlReport *xml, const char *name, XmlAttributes attributes)
{
    Xunit *xunit = (Xunit *)xml;
    Draft *draft = &xml->draft;
    if (text_is(name, "test"))
        begin_case(draft, attributes);
    else if (text_is(name, "assembly"))
        xml->announced += count_from_text(xml_attribute(attributes, "total"));
    else if (text_is(name, "message") || text_is(name, "reason"))
        xml_report_capture(xml, &draft->message);
    else if (text_is(name, "stack-trace"))
        xml_report_capture(xml, &draft->detail);
    else if (text_is(name, "output"))
        xml_report_capture(xml, draft->open ? &draft->output : NULL);
    else if (text_is(name, "trait") && draft->open)
        draft_add_trait(draft, xml_attribute(attributes, "name"),
                        xml_attribute(attributes, "value"));
    else if (!draft->open && xunit->error_heading == NULL &&
             (text_is(name, "error") || text_is(name, "failure")))
        begin_error(xunit, attributes);
}

static void on_end(XmlReport *xml, const char *name)
{
    Xunit *xunit = (Xunit *)xml;
    if (text_is(name, "test") && xml->draft.open) {
        draft_commit(&xml->draft);
    } else if (xunit->error_heading != NULL && xml->depth == xunit->error_depth) {
        draft_commit_error(&xml->draft, "%s", xunit->error_heading);
        g_clear_pointer(&xunit->error_heading, g_free);
    }
}

static gboolean read_xunit(TextSource *source, Report *report, GError **error)
{
    Xunit xunit = {.xml = {.start = on_start, .end = on_end}};
    gboolean accepted = xml_report_read(&xunit.xml, source, report, error);
    g_free(xunit.error_heading);
    return accepted;
}

const Format format_xunit = {
    .name = "xunit",
    .roots = (const char *const[]){"assemblies", "assembly", NULL},
    .read = read_xunit,
};
