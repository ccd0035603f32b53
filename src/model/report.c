#include "model/report.h"

#include "os/path.h"

enum {
    TEXT_BLOCK_BYTES = 128
};

Report *report_new(void)
{
    Report *report = g_new0(Report, 1);
    report->cases = g_array_new(FALSE, FALSE, sizeof(TestCase));
    report->errors = g_ptr_array_new();
    report->unfinished = g_ptr_array_new();
    report->strings = g_string_chunk_new(TEXT_BLOCK_BYTES);
    return report;
}

void report_free(Report *report)
{
    if (report == NULL)
        return;
    g_array_unref(report->cases);
    g_ptr_array_unref(report->errors);
    g_ptr_array_unref(report->unfinished);
    g_string_chunk_free(report->strings);
    g_free(report);
}

static const char *store(Report *report, const char *text,
                         char *(*insert)(GStringChunk *, const char *))
{
    if (text == NULL)
        return NULL;
    if (g_utf8_validate(text, -1, NULL))
        return insert(report->strings, text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return insert(report->strings, valid);
}

const char *report_text(Report *report, const char *text)
{
    return store(report, text, g_string_chunk_insert);
}

const char *report_shared_text(Report *report, const char *text)
{
    return store(report, text, g_string_chunk_insert_const);
}

TestCase *report_add_case(Report *report, const char *name, CaseStatus status)
{
    TestCase added = {.name = report_text(report, name), .status = (guint8)status};
    g_array_append_val(report->cases, added);
    return report_case(report, report->cases->len - 1);
}

TestCase *report_copy_case(Report *report, const TestCase *original)
{
    TestCase copy = *original;
    copy.name = report_text(report, original->name);
    copy.fixture = report_shared_text(report, original->fixture);
    copy.short_name = report_text(report, original->short_name);
    copy.message = report_text(report, original->message);
    copy.detail = report_text(report, original->detail);
    copy.file = report_shared_text(report, original->file);
    copy.traits = report_shared_text(report, original->traits);
    g_array_append_val(report->cases, copy);
    return report_case(report, report->cases->len - 1);
}

void report_add_error(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(report->errors, (gpointer)report_text(report, text));
}

void report_add_unfinished(Report *report, const char *name)
{
    g_ptr_array_add(report->unfinished, (gpointer)report_text(report, name));
}

void report_set_defect(Report *report, const char *format, ...)
{
    if (report->defect != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report->defect = report_text(report, text);
}

static gboolean is_empty(const Report *report)
{
    return report->cases->len == 0 && report->errors->len == 0 && report->unfinished->len == 0 &&
           report->defect == NULL;
}

/* So that a file has one name in every report and in the history. */
static void respell_files(Report *report)
{
    for (guint i = 0; os_is_windows() && i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        g_autofree char *file = os_path_respell(g_strdup(test->file));
        test->file = report_shared_text(report, file);
    }
}

void report_absorb(Report *into, Report *from)
{
    respell_files(from);
    /* Most suites have one report, and then nothing needs copying. */
    if (is_empty(into)) {
        Report empty = *into;
        *into = *from;
        *from = empty;
        return;
    }
    for (guint i = 0; i < from->cases->len; i++)
        report_copy_case(into, report_case(from, i));
    for (guint i = 0; i < from->errors->len; i++)
        report_add_error(into, "%s", (const char *)from->errors->pdata[i]);
    for (guint i = 0; i < from->unfinished->len; i++)
        report_add_unfinished(into, from->unfinished->pdata[i]);
    if (from->defect != NULL)
        report_set_defect(into, "%s", from->defect);
    g_array_set_size(from->cases, 0);
    g_ptr_array_set_size(from->errors, 0);
    g_ptr_array_set_size(from->unfinished, 0);
    g_string_chunk_clear(from->strings);
    from->defect = NULL;
}

Counts report_counts(const Report *report)
{
    Counts counts = {.total = report->cases->len};
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        counts.passed += test->status == CASE_PASSED;
        counts.failed += test->status == CASE_FAILED;
        counts.skipped += test->status == CASE_SKIPPED;
        counts.inconclusive += test->status == CASE_INCONCLUSIVE;
        counts.flaky += test->flaky;
    }
    return counts;
}

void counts_add(Counts *sum, const Counts *more)
{
    sum->total += more->total;
    sum->passed += more->passed;
    sum->failed += more->failed;
    sum->skipped += more->skipped;
    sum->inconclusive += more->inconclusive;
    sum->flaky += more->flaky;
}

gint64 counts_executed(const Counts *counts)
{
    return counts->passed + counts->failed;
}

const char *case_status_name(CaseStatus status)
{
    static const char *const names[] = {"passed", "failed", "skipped", "inconclusive"};
    return names[status];
}
