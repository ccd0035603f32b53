#include "runners/dotnet/trx.h"

#include "base/escape.h"
#include "base/out_file.h"

#include <string.h>

#define UNIT_TEST_TYPE "13cdc9d9-ddb5-4fa4-a97d-d965ccfc6d4b"
#define DEFAULT_LIST "8c84fa94-04c1-424b-9868-57a2d4851a1d"
#define CASE_ID "00000000-0000-0000-0000-%012x"

static void put_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    escape_xml(out, value != NULL ? value : "");
    g_string_append_c(out, '"');
}

static void put_element(GString *out, const char *name, const char *text)
{
    g_string_append_printf(out, "<%s>", name);
    escape_xml(out, text != NULL ? text : "");
    g_string_append_printf(out, "</%s>", name);
}

static const char *member_name(const TestCase *test)
{
    return test->name + (test->fixture != NULL ? strlen(test->fixture) + 1 : 0);
}

static void put_result(GString *out, const TestCase *test, guint id)
{
    static const char *const outcomes[] = {
        [CASE_PASSED] = "Passed",
        [CASE_FAILED] = "Failed",
        [CASE_SKIPPED] = "NotExecuted",
        [CASE_INCONCLUSIVE] = "Inconclusive",
    };
    guint ms = (guint)(test_case_microseconds(test) / 1000);
    g_string_append_printf(out,
                           "<UnitTestResult testId=\"" CASE_ID "\" executionId=\"" CASE_ID "\" "
                           "testType=\"" UNIT_TEST_TYPE "\" testListId=\"" DEFAULT_LIST "\" "
                           "duration=\"%02u:%02u:%02u.%03u\" outcome=\"%s\"",
                           id, id, ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000,
                           outcomes[test->status]);
    put_attribute(out, "testName", member_name(test));
    g_string_append_c(out, '>');
    if (test->message != NULL || test->detail != NULL) {
        g_string_append(out, "<Output><ErrorInfo>");
        put_element(out, "Message", test->message);
        put_element(out, "StackTrace", test->detail);
        g_string_append(out, "</ErrorInfo></Output>");
    }
    g_string_append(out, "</UnitTestResult>\n");
}

static void put_definition(GString *out, const TestCase *test, guint id, const char *assembly)
{
    g_string_append_printf(out, "<UnitTest id=\"" CASE_ID "\"", id);
    put_attribute(out, "name", member_name(test));
    put_attribute(out, "storage", assembly);
    g_string_append_printf(out, "><Execution id=\"" CASE_ID "\"/><TestMethod", id);
    put_attribute(out, "className", test->fixture);
    put_attribute(out, "name", member_name(test));
    g_string_append(out, "/></UnitTest>\n");
}

static void put_summary(GString *out, const Report *report)
{
    Counts counts = report_counts(report);
    gboolean is_whole = report->defect == NULL && report->errors->len == 0;
    const char *outcome = counts.failed > 0 ? "Failed" : "Completed";
    g_string_append_printf(out,
                           "<ResultSummary outcome=\"%s\"><Counters total=\"%u\" executed=\"%u\" "
                           "passed=\"%u\" failed=\"%u\" inconclusive=\"%u\"/></ResultSummary>\n",
                           is_whole ? outcome : "Error", (guint)counts.total,
                           (guint)counts_executed(&counts), (guint)counts.passed,
                           (guint)counts.failed, (guint)counts.inconclusive);
}

void dotnet_write_trx(const char *path, const char *assembly, const Report *report)
{
    OutFile *file = out_file_open(path);
    g_string_append(
        file->text,
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<TestRun name=\"proctor\" "
        "xmlns=\"http://microsoft.com/schemas/VisualStudio/TeamTest/2010\">\n<Results>\n");
    for (guint i = 0; i < report->cases->len; i++) {
        put_result(file->text, report_case(report, i), i + 1);
        out_file_spill(file);
    }
    g_string_append(file->text, "</Results>\n<TestDefinitions>\n");
    for (guint i = 0; i < report->cases->len; i++) {
        put_definition(file->text, report_case(report, i), i + 1, assembly);
        out_file_spill(file);
    }
    g_string_append(file->text, "</TestDefinitions>\n");
    put_summary(file->text, report);
    g_string_append(file->text, "</TestRun>\n");
    out_file_close(file, NULL);
}
