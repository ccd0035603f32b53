#include "store/run_record.h"

#include "base/out_file.h"

#include <xxhash.h>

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
    if (suite->instrumented)
        outcome |= OUTCOME_INSTRUMENTED;
    return outcome | (suite->partial ? OUTCOME_PARTIAL : 0);
}

static guint8 case_outcome(const TestCase *test)
{
    if (test->status == CASE_PASSED)
        return test->flaky ? OUTCOME_PASSED | OUTCOME_FLAKY : OUTCOME_PASSED;
    return test->status == CASE_FAILED ? OUTCOME_FAILED : OUTCOME_UNDECIDED;
}

guint64 name_hash(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

guint64 names_digest(const Report *report)
{
    guint64 digest = 0;
    for (guint i = 0; i < report->cases->len; i++)
        digest += name_hash(report_case(report, i)->name);
    return digest;
}

static guint8 *append_room(GString *out, gsize length)
{
    g_string_set_size(out, out->len + length);
    return (guint8 *)out->str + out->len - length;
}

void record_put_number(GString *out, guint32 number)
{
    record_set_number(append_room(out, sizeof number), 0, number);
}

static guint32 scaled(gint64 amount, gint64 unit)
{
    return (guint32)CLAMP((amount + unit / 2) / unit, 0, G_MAXUINT32);
}

static void set_wide(guint8 *numbers, gsize index, guint64 number)
{
    record_set_number(numbers, 2 * index, (guint32)number);
    record_set_number(numbers, 2 * index + 1, (guint32)(number >> 32));
}

static void put_wide(GString *out, guint64 number)
{
    set_wide(append_room(out, sizeof number), 0, number);
}

static void put_text(GString *out, const char *text)
{
    text = text != NULL ? text : "";
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_vectors(GString *out, const Report *report)
{
    gsize count = report->cases->len;
    guint8 *outcomes = append_room(out, count * (1 + sizeof(guint32) + sizeof(guint64)));
    guint8 *times = outcomes + count;
    guint8 *hashes = times + count * sizeof(guint32);
    guint64 digest = 0;
    for (guint i = 0; i < count; i++) {
        const TestCase *test = report_case(report, i);
        guint64 hash = name_hash(test->name);
        outcomes[i] = case_outcome(test);
        record_set_number(times, i, scaled(test_case_microseconds(test), RECORD_TICK_US));
        set_wide(hashes, i, hash);
        digest += hash;
    }
    put_wide(out, digest);
}

static void put_names(OutFile *file, const Report *report, guint count)
{
    guint64 length = 0;
    for (guint i = 0; i < count; i++)
        length += strlen(report_case(report, i)->name) + 1;
    put_wide(file->text, length);
    for (guint i = 0; i < count; i++) {
        out_file_spill(file);
        put_text(file->text, report_case(report, i)->name);
    }
}

static void put_suite(OutFile *file, const SuiteResult *suite, RecordForm form)
{
    GString *out = file->text;
    const Report *report = suite->report;
    put_text(out, suite->name != NULL ? suite->name : suite->id);
    put_text(out, suite->params);
    put_text(out, suite->lane);
    record_put_number(out, suite_outcome(suite));
    record_put_number(out, scaled(suite->duration_us, RECORD_TICK_US));
    record_put_number(out, scaled(suite->peak_memory_bytes, 1024));
    record_put_number(out, report->cases->len);
    put_vectors(out, report);
    put_names(file, report, form == RECORD_WITH_NAMES ? report->cases->len : 0);
    out_file_spill(file);
}

gint64 run_record_write(const RunResult *run, RecordForm form, const char *path, GError **error)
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
    put_text(out, run->typed);
    record_put_number(out, run->full ? 1 : 0);
    put_wide(out, run->counts.passed);
    put_wide(out, run->counts.failed);
    record_put_number(out, run->suites->len);
    for (guint i = 0; i < run->suites->len; i++)
        put_suite(file, run->suites->pdata[i], form);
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

static guint64 take_wide(Cursor *cursor)
{
    const guint8 *bytes = take_bytes(cursor, sizeof(guint64));
    return bytes != NULL ? record_wide_at(bytes, 0) : 0;
}

static gint64 take_amount(Cursor *cursor)
{
    return (gint64)(take_wide(cursor) & (G_MAXINT64 >> 4));
}

static const char *take_text(Cursor *cursor)
{
    const char *end = memchr(cursor->at, '\0', (gsize)(cursor->end - cursor->at));
    const guint8 *text =
        take_bytes(cursor, end != NULL ? (gsize)(end + 1 - cursor->at) : G_MAXSIZE);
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
    suite.outcomes = take_bytes(cursor, suite.case_count);
    suite.times = take_bytes(cursor, suite.case_count * sizeof(guint32));
    suite.hashes = take_bytes(cursor, suite.case_count * sizeof(guint64));
    suite.digest = take_wide(cursor);
    suite.names = (const char *)take_bytes(cursor, take_wide(cursor));
    suite.names_end = cursor->at;
    if (suite.names != NULL && suite.names < suite.names_end && suite.names_end[-1] != '\0')
        cursor->overran = TRUE;
    return suite;
}

RunRecord *run_record_read(const char *path)
{
    g_autoptr(RunRecord) record = g_new0(RunRecord, 1);
    record->suites = g_array_new(FALSE, FALSE, sizeof(SuiteRecord));
    record->file = g_mapped_file_new(path, FALSE, NULL);
    const char *bytes = record->file != NULL ? g_mapped_file_get_contents(record->file) : NULL;
    if (bytes == NULL)
        return NULL;
    Cursor cursor = {bytes, bytes + g_mapped_file_get_length(record->file)};
    if (strcmp(take_text(&cursor), MARK) != 0)
        return NULL;
    RunFacts *facts = &record->facts;
    facts->started_at_us = take_amount(&cursor);
    facts->duration_us = take_amount(&cursor);
    facts->verdict = take_text(&cursor);
    facts->label = take_text(&cursor);
    facts->branch = take_text(&cursor);
    facts->fingerprint = take_text(&cursor);
    facts->bundle = take_text(&cursor);
    facts->typed = take_text(&cursor);
    facts->full = take_number(&cursor) != 0;
    facts->passed = take_amount(&cursor);
    facts->failed = take_amount(&cursor);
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
    g_clear_pointer(&record->file, g_mapped_file_unref);
    g_free(record);
}
