#include "runners/cpp/catch2_report.h"

#include "base/xml.h"

#include <stdlib.h>
#include <string.h>

enum {
    DETAIL_BYTES = 256 << 10
};

static guint32 number(const char *text)
{
    return text != NULL ? (guint32)strtoul(text, NULL, 10) : 0;
}

static void set_file(Report *report, TestCase *test, const char *file)
{
    if (file == NULL)
        return;
    g_autofree char *stem = g_path_get_basename(file);
    stem[strcspn(stem, ".")] = '\0';
    test->file = report_shared_text(report, file);
    test->fixture = report_shared_text(report, stem);
}

/* From "[fast][.db]". */
static void set_tags(Report *report, TestCase *test, const char *tags)
{
    g_autoptr(GString) traits = g_string_new(NULL);
    while (tags != NULL && (tags = strchr(tags, '[')) != NULL) {
        tags += 1 + (tags[1] == '.');
        int length = (int)strcspn(tags, "]");
        if (length > 0)
            g_string_append_printf(traits, "%sCategory=%.*s", traits->len > 0 ? "\n" : "", length,
                                   tags);
    }
    test->traits = traits->len > 0 ? report_shared_text(report, traits->str) : NULL;
}

static TestCase *add_case(Report *report, const char *name, const char *file, const char *line)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(name != NULL ? name : ""));
    TestCase *test = report_add_case(report, trimmed, CASE_SKIPPED);
    test->short_name = test->name;
    test->line = number(line);
    set_file(report, test, file);
    return test;
}

typedef struct {
    Report *report;
    TestCase *test; /* The last case of the report while its element is open, or else NULL. */
    gboolean has_result;
    gboolean fatal; /* A signal: Catch2 closes its report, and runs nothing more. */
    GString *text;
    GString *event; /* The assertion or message being read. */
    gboolean event_decides;
    GString *detail;
} Reading;

static gboolean is_any(const char *name, const char *const *names)
{
    return g_strv_contains(names, name);
}

static const char *const events[] = {"Expression", "Exception", "Failure", "Skip", NULL};
static const char *const remarks[] = {"Info", "Warning", "StdOut", "StdErr", NULL};

static void start_event(Reading *reading, const char *name, XmlAttributes attributes)
{
    /* An exception inside an expression continues it. */
    if (reading->event->len > 0)
        return;
    const char *file = xml_attribute(attributes, "filename");
    const char *type = xml_attribute(attributes, "type");
    guint32 line = number(xml_attribute(attributes, "line"));
    reading->event_decides = g_strcmp0(xml_attribute(attributes, "success"), "true") != 0;
    g_string_assign(reading->event, type != NULL                     ? type
                                    : strcmp(name, "Exception") == 0 ? "unexpected exception:"
                                                                     : "");
    if (!reading->event_decides || file == NULL)
        return;
    if (reading->detail->len < DETAIL_BYTES)
        g_string_append_printf(reading->detail, "%s:%u: ", file, line);
    if (reading->test->message == NULL) {
        reading->test->file = report_shared_text(reading->report, file);
        reading->test->line = line;
    }
}

static void on_start(gpointer data, const char *name, XmlAttributes attributes)
{
    Reading *reading = data;
    g_string_truncate(reading->text, 0);
    if (strcmp(name, "TestCase") == 0) {
        reading->test =
            add_case(reading->report, xml_attribute(attributes, "name"),
                     xml_attribute(attributes, "filename"), xml_attribute(attributes, "line"));
        set_tags(reading->report, reading->test, xml_attribute(attributes, "tags"));
        reading->has_result = FALSE;
        g_string_truncate(reading->detail, 0);
    } else if (reading->test == NULL) {
        return;
    } else if (strcmp(name, "OverallResult") == 0) {
        const char *seconds = xml_attribute(attributes, "durationInSeconds");
        gboolean succeeded = g_strcmp0(xml_attribute(attributes, "success"), "true") == 0;
        gboolean skipped = number(xml_attribute(attributes, "skips")) > 0;
        reading->test->status = !succeeded ? CASE_FAILED : skipped ? CASE_SKIPPED : CASE_PASSED;
        reading->test->seconds = seconds != NULL ? (float)g_ascii_strtod(seconds, NULL) : 0;
        reading->has_result = TRUE;
    } else if (strcmp(name, "Section") == 0 && reading->detail->len < DETAIL_BYTES) {
        const char *section = xml_attribute(attributes, "name");
        g_string_append_printf(reading->detail, "section: %s\n", section != NULL ? section : "");
    } else if (strcmp(name, "FatalErrorCondition") == 0) {
        reading->fatal = TRUE;
    } else if (is_any(name, events)) {
        start_event(reading, name, attributes);
    }
}

static void end_event(Reading *reading, const char *text)
{
    GString *event = reading->event;
    if (*text != '\0')
        g_string_append_printf(event, "%s%s", event->len > 0 ? " " : "", text);
    if (reading->event_decides && event->len > 0) {
        if (reading->test->message == NULL)
            reading->test->message = report_text(reading->report, event->str);
        if (reading->detail->len < DETAIL_BYTES)
            g_string_append_printf(reading->detail, "%s\n", event->str);
    }
    g_string_truncate(event, 0);
}

static void end_case(Reading *reading)
{
    TestCase *test = reading->test;
    if (reading->fatal || !reading->has_result)
        return;
    if (test->status == CASE_PASSED)
        test->message = NULL;
    else if (reading->detail->len > 0)
        test->detail = report_text(reading->report, reading->detail->str);
    if (test->status == CASE_FAILED && test->message == NULL)
        test->message = report_shared_text(reading->report, "failed with no failed assertion");
    reading->test = NULL;
}

static void on_end(gpointer data, const char *name)
{
    Reading *reading = data;
    if (reading->test == NULL)
        return;
    const char *text = g_strstrip(reading->text->str);
    if (strcmp(name, "TestCase") == 0)
        end_case(reading);
    else if (strcmp(name, "Original") == 0)
        g_string_append_printf(reading->event, "(%s)", text);
    else if (strcmp(name, "Expanded") == 0)
        g_string_append_printf(reading->event, " with %s", text);
    else if (is_any(name, events))
        end_event(reading, text);
    else if (is_any(name, remarks) && reading->detail->len < DETAIL_BYTES)
        g_string_append_printf(reading->detail, "%s\n", text);
    g_string_truncate(reading->text, 0);
}

static void on_text(gpointer data, const char *text, gsize length)
{
    Reading *reading = data;
    if (reading->text->len < DETAIL_BYTES)
        g_string_append_len(reading->text, text, (gssize)length);
}

Catch2Outcome catch2_read_report(const char *path, Report *report, char **running)
{
    g_autoptr(TextSource) source = text_open(path, NULL);
    if (source == NULL)
        return CATCH2_NO_REPORT;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) event = g_string_new(NULL);
    g_autoptr(GString) detail = g_string_new(NULL);
    Reading reading = {.report = report, .text = text, .event = event, .detail = detail};
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(GError) error = NULL;
    XmlOutcome outcome = xml_stream(source, &handlers, &reading, &error);
    if (outcome != XML_WHOLE && outcome != XML_CUT_SHORT)
        report_set_defect(report, "%s", error->message);
    if (reading.test == NULL)
        return outcome == XML_WHOLE ? CATCH2_WHOLE : CATCH2_ENDED_EARLY;
    *running = g_strdup(reading.test->name);
    g_array_set_size(report->cases, report->cases->len - 1);
    return CATCH2_ENDED_EARLY;
}

static const char *text_of(const XmlNode *parent, const char *name)
{
    const XmlNode *node = xml_node_find(parent, name);
    return node != NULL ? node->text : NULL;
}

gboolean catch2_read_v3_listing(const char *xml, Report *cases, GError **error)
{
    g_autoptr(XmlNode) root = xml_read_bytes(xml, strlen(xml), "the list of tests", error);
    for (guint i = 0; root != NULL && i < root->children->len; i++) {
        const XmlNode *node = root->children->pdata[i];
        TestCase *test =
            add_case(cases, text_of(node, "Name"), text_of(node, "File"), text_of(node, "Line"));
        set_tags(cases, test, text_of(node, "Tags"));
    }
    return root != NULL;
}

/* A name is indented by two spaces, the rest of a long one by four, and tags by six. */
static void add_v2_tags(const char *wrapped, Report *cases)
{
    g_auto(GStrv) lines = g_strsplit(strstr(wrapped, " test cases:"), "\n", -1);
    g_autoptr(GString) tags = g_string_new(NULL);
    guint seen = 0;
    for (char **line = lines + 1; *line != NULL && seen <= cases->cases->len; line++) {
        gsize indent = strspn(*line, " ");
        if (indent == 2) {
            seen++;
            g_string_truncate(tags, 0);
        } else if (indent == 6 && seen > 0) {
            if (tags->len > 0 && g_ascii_isalnum(tags->str[tags->len - 1]))
                g_string_append_c(tags, ' ');
            g_string_append(tags, *line + indent);
            set_tags(cases, report_case(cases, seen - 1), tags->str);
        }
    }
}

void catch2_read_v2_listing(const char *names, const char *wrapped, Report *cases)
{
    g_auto(GStrv) lines = g_strsplit(names, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        char *name = *line;
        char *place = g_strrstr(name, "\t@");
        if (place == NULL)
            continue;
        *place = '\0';
        if (g_str_has_prefix(name, "\"#") && place[-1] == '"') {
            name++;
            place[-1] = '\0';
        }
        /* FILE:LINE, or FILE(LINE) on Windows. */
        char *number_start = strrchr(place + 2, g_str_has_suffix(place + 2, ")") ? '(' : ':');
        if (number_start != NULL)
            *number_start++ = '\0';
        add_case(cases, name, place + 2, number_start);
    }
    add_v2_tags(wrapped, cases);
}
