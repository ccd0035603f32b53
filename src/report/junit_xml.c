/* Keeps to the strictest schema in use, that of Jenkins' xUnit plugin: a case has no `file`, the
 * root has no `skipped`, and times have at most three decimals. */
#include "report/formats.h"

#include "base/digits.h"
#include "base/escape.h"
#include "report/alarms.h"

#include <string.h>

/* `opening` is the attribute up to its quote, such as ` name="`. */
static void put_attribute(GString *out, const char *opening, const char *value)
{
    g_string_append(out, opening);
    escape_xml(out, value);
    g_string_append_c(out, '"');
}

static void put_number(GString *out, const char *opening, gint64 number, guint places)
{
    g_string_append(out, opening);
    digits_append_scaled(out, number, places);
    g_string_append_c(out, '"');
}

static void put_time(GString *out, gint64 microseconds)
{
    put_number(out, " time=\"", (MAX(microseconds, 0) + 500) / 1000, 3);
}

static void put_totals(GString *out, const Counts *counts, guint errors, gint64 duration_us)
{
    put_number(out, " tests=\"", counts->total + errors, 0);
    put_number(out, " failures=\"", counts->failed, 0);
    put_number(out, " errors=\"", errors, 0);
    put_time(out, duration_us);
}

static const char *name_within_fixture(const TestCase *test)
{
    if (test->fixture == NULL)
        return test->name;
    gsize length = strlen(test->fixture);
    if (length == 0 || strncmp(test->name, test->fixture, length) != 0)
        return test->name;
    const char *rest = test->name + length;
    gsize separator = rest[0] == '.' || rest[0] == ' ' ? 1 : g_str_has_prefix(rest, "::") ? 2 : 0;
    return separator > 0 && rest[separator] != '\0' ? rest + separator : test->name;
}

static void put_outcome(GString *out, const TestCase *test, const char *element)
{
    g_string_append_printf(out, "      <%s", element);
    if (test->message != NULL)
        put_attribute(out, " message=\"", test->message);
    g_string_append_c(out, '>');
    /* GitLab shows only the content. */
    Failure failure = {.test = test};
    g_autofree char *place = test->status == CASE_FAILED ? failure_place(&failure) : NULL;
    const char *parts[] = {
        test->status == CASE_INCONCLUSIVE ? "inconclusive" : NULL,
        failure_message_beside_detail(&failure),
        test->detail,
        place,
    };
    const char *separator = "";
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i] == NULL || *parts[i] == '\0')
            continue;
        g_string_append(out, separator);
        escape_xml(out, parts[i]);
        separator = "\n";
    }
    g_string_append_printf(out, "</%s>\n", element);
}

static void put_cases(OutFile *file, const char *suite_id, const Report *report,
                      const char *failure_element)
{
    GString *out = file->text;
    for (guint i = 0; report != NULL && i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        put_attribute(out, "    <testcase classname=\"",
                      test->fixture != NULL ? test->fixture : suite_id);
        put_attribute(out, " name=\"", name_within_fixture(test));
        put_time(out, test_case_microseconds(test));
        if (test->status == CASE_PASSED && !test->flaky) {
            g_string_append(out, "/>\n");
        } else {
            g_string_append(out, ">\n");
            if (test->status == CASE_PASSED)
                g_string_append(out, "      <flakyFailure type=\"flaky\"/>\n");
            else
                put_outcome(out, test, test->status == CASE_FAILED ? failure_element : "skipped");
            g_string_append(out, "    </testcase>\n");
        }
        out_file_spill(file);
    }
}

static guint case_count(const Report *report)
{
    return report != NULL ? report->cases->len : 0;
}

static void put_suite(OutFile *file, const SuiteResult *suite, const Report *alarms)
{
    GString *out = file->text;
    put_attribute(out, "  <testsuite name=\"", suite->id);
    put_totals(out, &suite->counts, case_count(alarms), suite->duration_us);
    put_number(out, " skipped=\"", suite->counts.skipped + suite->counts.inconclusive, 0);
    g_string_append(out, ">\n");
    put_cases(file, suite->id, suite->report, "failure");
    put_cases(file, suite->id, alarms, "error");
    g_string_append(out, "  </testsuite>\n");
}

void junit_xml_write(OutFile *file, const RunResult *run)
{
    g_autoptr(Report) run_alarms = alarms_collect(run, NULL);
    guint errors = case_count(run_alarms);
    g_autoptr(GPtrArray) alarms = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    for (guint i = 0; i < run->suites->len; i++) {
        g_ptr_array_add(alarms, alarms_collect(run, run->suites->pdata[i]));
        errors += case_count(alarms->pdata[i]);
    }

    g_string_append(file->text,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"proctor\"");
    put_totals(file->text, &run->counts, errors, run->duration_us);
    g_string_append(file->text, ">\n");
    for (guint i = 0; i < run->suites->len; i++)
        put_suite(file, run->suites->pdata[i], alarms->pdata[i]);
    if (run_alarms != NULL)
        put_suite(file, &(SuiteResult){.id = ALARMS_RUN_SUITE}, run_alarms);
    g_string_append(file->text, "</testsuites>\n");
}
