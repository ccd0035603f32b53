#include "results/xml_report.h"

static void on_start(gpointer data, const char *name, XmlAttributes attributes)
{
    XmlReport *xml = data;
    xml->depth++;
    if (xml->hidden_below == 0)
        xml->start(xml, name, attributes);
}

static void on_end(gpointer data, const char *name)
{
    XmlReport *xml = data;
    if (xml->hidden_below == xml->depth) {
        xml->hidden_below = 0;
        xml->capture = NULL;
    }
    if (xml->hidden_below == 0)
        xml->end(xml, name);
    xml->depth--;
}

static void on_text(gpointer data, const char *text, gsize length)
{
    XmlReport *xml = data;
    if (xml->capture != NULL)
        excerpt_append(xml->capture, text, length);
}

void xml_report_capture(XmlReport *xml, Excerpt *into)
{
    xml->hidden_below = xml->depth;
    xml->capture = into;
    if (into != NULL)
        excerpt_break(into);
}

gboolean xml_report_read(XmlReport *xml, TextSource *source, Report *report, GError **error)
{
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    guint cases_before = report->cases->len;
    xml->report = report;
    draft_init(&xml->draft, report);
    g_autoptr(GError) problem = NULL;
    XmlOutcome outcome = xml_stream(source, &handlers, xml, &problem);

    if (xml->draft.open && xml->draft.test.status == CASE_FAILED)
        draft_commit(&xml->draft);
    else if (xml->draft.open)
        report_add_unfinished(report, xml->draft.name->str);
    draft_clear(&xml->draft);

    if (xml->foreign && outcome != XML_REFUSED)
        return format_refuse_unknown(source, "the file is no test report of a known format", error);
    if (outcome == XML_CUT_SHORT)
        format_set_cut_short(report, xml->announced, report->cases->len - cases_before);
    else if (outcome == XML_MALFORMED)
        format_set_malformed(report, problem);
    else if (outcome == XML_REFUSED)
        g_propagate_error(error, g_steal_pointer(&problem));
    return outcome != XML_REFUSED;
}
