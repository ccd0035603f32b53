/* The file is entries of one size. Each run appends its own in one write, so it needs no lock. */
#include "store/trends.h"

#include "base/out_file.h"
#include "store/layout.h"
#include "store/run_record.h"

#include <glib/gstdio.h>

/* The number is the version of the format. */
static const char FILE_NAME[] = LAYOUT_HISTORY "/trends.1";

/* The 32-bit numbers of an entry. */
enum {
    SUBJECT,
    STARTED_AT = SUBJECT + 2,
    DURATION = STARTED_AT + 2,
    PEAK_KIB = DURATION + 2,
    PASSED,
    FAILED,
    VERDICT,
    NUMBER_COUNT,
};

enum {
    ENTRY_BYTES = NUMBER_COUNT * sizeof(guint32),
    POINTS_KEPT = 30,
    MOST_SUITES = 200,
    SHORTEST_US = 50 * 1000, /* Of more suites than that, quicker ones that pass are left out. */
    MOST_ENTRIES = 8192,
    TRIM_EVERY_BYTES = 16 * 1024,
};

typedef struct {
    guint64 subject;
    TrendPoint point;
} Entry;

struct Trends {
    GArray *entries; /* Entry, as in the file. */
};

static guint64 subject_of_suite(const RunResult *run, const SuiteResult *suite)
{
    g_autofree char *key = suite_key(suite->name != NULL ? suite->name : suite->id, suite->params);
    return name_hash(key) + (run->typed != NULL ? name_hash(run->typed) : 0);
}

static guint64 subject_of(const RunResult *run, const SuiteResult *suite)
{
    if (suite != NULL)
        return subject_of_suite(run, suite);
    /* Runs are alike if they had the same suites, filtered or not. A full run is like any other. */
    guint64 subject = 1;
    for (guint i = 0; !run->full && i < run->suites->len; i++) {
        const SuiteResult *each = run->suites->pdata[i];
        subject += subject_of_suite(run, each) * (each->partial ? 5 : 3);
    }
    return subject;
}

static TrendPoint point_of(const RunResult *run, const SuiteResult *suite)
{
    const Counts *counts = suite != NULL ? &suite->counts : &run->counts;
    TrendPoint point = {.started_at_us = run->started_at_us,
                        .duration_us = suite != NULL ? suite->duration_us : run->duration_us,
                        .peak_memory_bytes = suite != NULL ? suite->peak_memory_bytes : 0,
                        .passed = (guint32)counts->passed,
                        .failed = (guint32)counts->failed,
                        .verdict = suite != NULL ? suite->verdict : run->verdict};
    for (guint i = 0; suite == NULL && i < run->suites->len; i++) {
        const SuiteResult *each = run->suites->pdata[i];
        point.peak_memory_bytes = MAX(point.peak_memory_bytes, each->peak_memory_bytes);
    }
    return point;
}

static gboolean is_followed(const RunResult *run, const SuiteResult *suite)
{
    return suite->slot != 0 && !suite->reused && !suite->partial && !suite->left_out &&
           !suite->interrupted &&
           (run->suites->len <= MOST_SUITES || suite->duration_us >= SHORTEST_US ||
            suite->verdict != VERDICT_PASSED);
}

static void put_entry(GString *out, const Entry *entry)
{
    const TrendPoint *point = &entry->point;
    const guint64 wides[] = {entry->subject, (guint64)point->started_at_us,
                             (guint64)point->duration_us};
    for (gsize i = 0; i < G_N_ELEMENTS(wides); i++) {
        record_put_number(out, (guint32)wides[i]);
        record_put_number(out, (guint32)(wides[i] >> 32));
    }
    record_put_number(out, (guint32)(point->peak_memory_bytes / 1024));
    record_put_number(out, point->passed);
    record_put_number(out, point->failed);
    record_put_number(out, point->verdict);
}

static GArray *read_entries(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        length = 0;
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(Entry), length / ENTRY_BYTES);
    for (gsize offset = 0; offset + ENTRY_BYTES <= length; offset += ENTRY_BYTES) {
        const guint8 *at = (const guint8 *)bytes + offset;
        if (record_number_at(at, VERDICT) >= VERDICT_COUNT)
            continue;
        Entry entry = {record_wide_at(at, SUBJECT / 2),
                       {.started_at_us = (gint64)record_wide_at(at, STARTED_AT / 2),
                        .duration_us = (gint64)record_wide_at(at, DURATION / 2),
                        .peak_memory_bytes = (gint64)record_number_at(at, PEAK_KIB) * 1024,
                        .passed = record_number_at(at, PASSED),
                        .failed = record_number_at(at, FAILED),
                        .verdict = (Verdict)record_number_at(at, VERDICT)}};
        if (entry.point.started_at_us >= 0 && entry.point.duration_us >= 0)
            g_array_append_val(entries, entry);
    }
    return entries;
}

Trends *trends_load(const char *root)
{
    g_autofree char *path = layout_path(root, FILE_NAME);
    Trends *trends = g_new(Trends, 1);
    trends->entries = read_entries(path);
    return trends;
}

void trends_free(Trends *trends)
{
    if (trends == NULL)
        return;
    g_array_unref(trends->entries);
    g_free(trends);
}

static int oldest_first(gconstpointer left, gconstpointer right)
{
    gint64 a = ((const Entry *)left)->point.started_at_us;
    gint64 b = ((const Entry *)right)->point.started_at_us;
    return (a > b) - (a < b);
}

GArray *trends_until(const Trends *trends, const RunResult *run, const SuiteResult *suite)
{
    if (suite != NULL && !is_followed(run, suite))
        return NULL;
    guint64 subject = subject_of(run, suite);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint i = 0; i < trends->entries->len; i++) {
        const Entry *entry = &g_array_index(trends->entries, Entry, i);
        if (entry->subject == subject && entry->point.started_at_us < run->started_at_us)
            g_array_append_vals(own, entry, 1);
    }
    if (own->len == 0)
        return NULL;
    g_array_sort(own, oldest_first);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(TrendPoint));
    for (guint i = own->len >= POINTS_KEPT ? own->len - POINTS_KEPT + 1 : 0; i < own->len; i++) {
        const Entry *entry = &g_array_index(own, Entry, i);
        if (points->len == 0 || oldest_first(entry - 1, entry) != 0)
            g_array_append_vals(points, &entry->point, 1);
    }
    TrendPoint now = point_of(run, suite);
    return g_array_append_val(points, now);
}

/* A run that appends at this very moment loses its point. */
static void trim(const char *path)
{
    g_autoptr(GArray) entries = read_entries(path);
    g_array_sort(entries, oldest_first);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    OutFile *file = out_file_replace(path);
    for (guint i = entries->len, kept = 0; i-- > 0 && kept < MOST_ENTRIES;) {
        Entry *entry = &g_array_index(entries, Entry, i);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, &entry->subject));
        if (count == POINTS_KEPT)
            continue;
        g_hash_table_insert(seen, &entry->subject, GUINT_TO_POINTER(count + 1));
        put_entry(file->text, entry);
        kept++;
    }
    out_file_close(file, NULL);
}

void trends_add(const char *root, const RunResult *run)
{
    g_autoptr(GString) out = g_string_new(NULL);
    put_entry(out, &(Entry){subject_of(run, NULL), point_of(run, NULL)});
    for (guint i = 0; i < run->suites->len && out->len <= (gsize)MOST_SUITES * ENTRY_BYTES; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        if (is_followed(run, suite))
            put_entry(out, &(Entry){subject_of(run, suite), point_of(run, suite)});
    }

    g_autofree char *path = layout_path(root, FILE_NAME);
    FILE *file = g_fopen(path, "ab");
    if (file == NULL)
        return;
    (void)setvbuf(file, NULL, _IONBF, 0);
    gsize written = fwrite(out->str, 1, out->len, file);
    long size = ftell(file);
    (void)fclose(file);
    /* After a write that was cut short, later entries would be out of step. */
    if (size % ENTRY_BYTES != 0)
        (void)g_remove(path);
    else if ((gsize)size % TRIM_EVERY_BYTES < written)
        trim(path);
}
