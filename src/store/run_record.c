#include "store/run_record.h"

#include "base/out_file.h"

#include <string.h>

static const char MARK[] = "proctor run record 1\n";

char *suite_key(const char *name, const char *params)
{
    return params != NULL && *params != '\0' ? g_strconcat(name, "[", params, "]", NULL)
                                             : g_strdup(name);
}

/* These leave no doubt that every case was reported. */
static gboolean is_about_cases(FindingCode code)
{
    return code == FINDING_TEST_FAILED || code == FINDING_INCONCLUSIVE || code == FINDING_FLAKY;
}

guint8 suite_outcome(const SuiteResult *suite)
{
    if (suite->slot == 0 || suite->left_out)
        return OUTCOME_UNDECIDED;
    gboolean broke = FALSE;
    for (guint i = 0; i < suite->findings->len; i++) {
        const Finding *finding = suite->findings->pdata[i];
        broke |= finding->severity >= SEVERITY_UNTRUSTED && !is_about_cases(finding->code);
    }
    guint8 outcome = suite->verdict == VERDICT_PASSED   ? OUTCOME_PASSED
                     : suite->verdict == VERDICT_FAILED ? OUTCOME_FAILED
                                                        : OUTCOME_UNDECIDED;
    if (broke && !suite->interrupted)
        outcome |= OUTCOME_BROKE;
    if (!broke && !suite->interrupted && !suite->partial)
        outcome |= OUTCOME_COMPLETE;
    if (suite->counts.flaky > 0 || findings_contain(suite->findings, FINDING_FLAKY))
        outcome |= OUTCOME_FLAKY;
    return outcome | (suite->partial ? OUTCOME_PARTIAL : 0);
}

static guint8 case_outcome(const TestCase *test)
{
    if (test->status == CASE_PASSED)
        return test->flaky ? OUTCOME_PASSED | OUTCOME_FLAKY : OUTCOME_PASSED;
    return test->status == CASE_FAILED ? OUTCOME_FAILED : OUTCOME_UNDECIDED;
}

void record_put_number(GString *out, guint32 number)
{
    guint32 stored = GUINT32_TO_LE(number);
    g_string_append_len(out, (const char *)&stored, sizeof stored);
}

guint32 record_number_at(const guint8 *numbers, gsize index)
{
    guint32 stored;
    memcpy(&stored, numbers + index * sizeof stored, sizeof stored);
    return GUINT32_FROM_LE(stored);
}

guint32 suite_record_case_ticks(const SuiteRecord *suite, guint32 index)
{
    return record_number_at(suite->times, index);
}

static void put_scaled(GString *out, gint64 amount, gint64 unit)
{
    record_put_number(out, (guint32)CLAMP((amount + unit / 2) / unit, 0, G_MAXUINT32));
}

static void put_wide(GString *out, gint64 number)
{
    record_put_number(out, (guint32)number);
    record_put_number(out, (guint32)((guint64)number >> 32));
}

static void put_text(GString *out, const char *text)
{
    text = text != NULL ? text : "";
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_suite(OutFile *file, const SuiteResult *suite)
{
    GString *out = file->text;
    const Report *report = suite->report;
    put_text(out, suite->name != NULL ? suite->name : suite->id);
    put_text(out, suite->params);
    put_text(out, suite->lane);
    record_put_number(out, suite_outcome(suite));
    put_scaled(out, suite->duration_us, RECORD_TICK_US);
    put_scaled(out, suite->peak_memory_bytes, 1024);
    record_put_number(out, report->cases->len);
    for (guint i = 0; i < report->cases->len; i++) {
        put_text(out, report_case(report, i)->name);
        out_file_spill(file);
    }
    for (guint i = 0; i < report->cases->len; i++)
        g_string_append_c(out, (char)case_outcome(report_case(report, i)));
    for (guint i = 0; i < report->cases->len; i++)
        put_scaled(out, test_case_microseconds(report_case(report, i)), RECORD_TICK_US);
    out_file_spill(file);
}

gint64 run_record_write(const RunResult *run, const char *path, GError **error)
{
    OutFile *file = out_file_replace(path);
    GString *out = file->text;
    put_text(out, MARK);
    put_wide(out, run->started_at_us);
    put_wide(out, run->duration_us);
    put_text(out, verdict_name(run->verdict));
    put_text(out, run->label);
    put_text(out, run->branch);
    put_text(out, run->fingerprint);
    put_text(out, run->bundle);
    record_put_number(out, run->full ? 1 : 0);
    put_wide(out, run->counts.passed);
    put_wide(out, run->counts.failed);
    record_put_number(out, run->suites->len);
    for (guint i = 0; i < run->suites->len; i++)
        put_suite(file, run->suites->pdata[i]);
    gint64 size = file->written + (gint64)out->len;
    return out_file_close(file, error) ? size : 0;
}

/* Reading past the end gives zeros and empty texts, and sets `overran`. */
typedef struct {
    const char *at, *end;
    gboolean overran;
} Cursor;

static const guint8 *take_bytes(Cursor *cursor, gsize length)
{
    const char *start = cursor->at;
    cursor->overran |= length > (gsize)(cursor->end - start);
    if (cursor->overran)
        return NULL;
    cursor->at += length;
    return (const guint8 *)start;
}

static guint32 take_number(Cursor *cursor)
{
    const guint8 *bytes = take_bytes(cursor, sizeof(guint32));
    return bytes != NULL ? record_number_at(bytes, 0) : 0;
}

static gint64 take_wide(Cursor *cursor)
{
    guint64 low = take_number(cursor);
    return (gint64)((low | (guint64)take_number(cursor) << 32) & (G_MAXINT64 >> 4));
}

static const char *take_text(Cursor *cursor)
{
    /* A NUL follows the end of the file. */
    const guint8 *text = take_bytes(cursor, strlen(cursor->at) + 1);
    return text != NULL ? (const char *)text : "";
}

static SuiteRecord take_suite(Cursor *cursor)
{
    SuiteRecord suite;
    suite.name = take_text(cursor);
    suite.params = take_text(cursor);
    suite.lane = take_text(cursor);
    suite.outcome = (guint8)take_number(cursor);
    suite.ticks = take_number(cursor);
    suite.peak_kib = take_number(cursor);
    suite.case_count = take_number(cursor);
    suite.names = cursor->at;
    for (guint32 i = 0; i < suite.case_count && !cursor->overran; i++)
        take_text(cursor);
    suite.outcomes = take_bytes(cursor, suite.case_count);
    suite.times = take_bytes(cursor, suite.case_count * sizeof(guint32));
    return suite;
}

RunRecord *run_record_read(const char *path)
{
    g_autoptr(RunRecord) record = g_new0(RunRecord, 1);
    record->suites = g_array_new(FALSE, FALSE, sizeof(SuiteRecord));
    gsize length;
    if (!g_file_get_contents(path, &record->bytes, &length, NULL))
        return NULL;
    Cursor cursor = {record->bytes, record->bytes + length};
    if (strcmp(take_text(&cursor), MARK) != 0)
        return NULL;
    RunFacts *facts = &record->facts;
    facts->started_at_us = take_wide(&cursor);
    facts->duration_us = take_wide(&cursor);
    facts->verdict = take_text(&cursor);
    facts->label = take_text(&cursor);
    facts->branch = take_text(&cursor);
    facts->fingerprint = take_text(&cursor);
    facts->bundle = take_text(&cursor);
    facts->full = take_number(&cursor) != 0;
    facts->passed = take_wide(&cursor);
    facts->failed = take_wide(&cursor);
    for (guint32 left = take_number(&cursor); left > 0 && !cursor.overran; left--) {
        SuiteRecord suite = take_suite(&cursor);
        g_array_append_val(record->suites, suite);
    }
    return !cursor.overran && cursor.at == cursor.end ? g_steal_pointer(&record) : NULL;
}

void run_record_free(RunRecord *record)
{
    if (record == NULL)
        return;
    g_array_unref(record->suites);
    g_free(record->bytes);
    g_free(record);
}
