#include "store/durations.h"

#include "store/layout.h"
#include "store/run_record.h"

enum {
    SHORTEST_US = 50 * 1000,
    SMALLEST_BYTES = 32 << 20,
    MOST_SUITES = 20000,
};

static const char FILE_NAME[] = LAYOUT_HISTORY "/durations";

/* The file is a run's record, with suites that have no cases, and the tree's peak as theirs. */
struct Durations {
    char *path;
    RunResult *known;
    GHashTable *by_key; /* The suites of `known`, whose ids are the keys. */
};

static SuiteResult *add_suite(Durations *durations, const char *name, const char *params)
{
    g_autofree char *key = suite_key(name, params);
    SuiteResult *suite = suite_result_new(key);
    suite->name = g_strdup(name);
    suite->params = g_strdup(params);
    g_ptr_array_add(durations->known->suites, suite);
    g_hash_table_insert(durations->by_key, suite->id, suite);
    return suite;
}

Durations *durations_load(const char *root)
{
    Durations *durations = g_new(Durations, 1);
    durations->path = layout_path(root, FILE_NAME);
    durations->known = run_result_new();
    durations->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(RunRecord) record = run_record_read(durations->path);
    guint count = record != NULL ? record->suites->len : 0;
    for (guint i = count > MOST_SUITES ? count - MOST_SUITES : 0; i < count; i++) {
        const SuiteRecord *suite = &g_array_index(record->suites, SuiteRecord, i);
        SuiteResult *known = add_suite(durations, suite->name, suite->params);
        known->duration_us = (gint64)suite->ticks * RECORD_TICK_US;
        known->peak_memory_bytes = (gint64)suite->peak_kib * 1024;
    }
    return durations;
}

void durations_free(Durations *durations)
{
    if (durations == NULL)
        return;
    g_hash_table_unref(durations->by_key);
    run_result_free(durations->known);
    g_free(durations->path);
    g_free(durations);
}

static SuiteResult *find_suite(const Durations *durations, const char *name, const char *params)
{
    if (durations->known->suites->len == 0)
        return NULL;
    g_autofree char *key = suite_key(name, params);
    return g_hash_table_lookup(durations->by_key, key);
}

gint64 durations_of(const Durations *durations, const char *suite_name, const char *params)
{
    const SuiteResult *suite = find_suite(durations, suite_name, params);
    return suite != NULL ? suite->duration_us : 0;
}

gint64 durations_peak_of(const Durations *durations, const char *suite_name, const char *params)
{
    const SuiteResult *suite = find_suite(durations, suite_name, params);
    return suite != NULL && suite->peak_memory_bytes >= SMALLEST_BYTES ? suite->peak_memory_bytes
                                                                       : 0;
}

static gboolean has_moved(gint64 before, gint64 now, gint64 least)
{
    return ABS(now - before) >= MAX(before / 10, least);
}

void durations_update(Durations *durations, const RunResult *run)
{
    gboolean changed = FALSE;
    for (guint i = 0; i < run->suites->len; i++) {
        const SuiteResult *suite = run->suites->pdata[i];
        SuiteResult *known = find_suite(durations, suite->name, suite->params);
        gint64 before = known != NULL ? known->duration_us : 0;
        gint64 peak_before = known != NULL ? known->peak_memory_bytes : 0;
        gboolean whole = (suite_outcome(suite) & OUTCOME_COMPLETE) != 0;
        gint64 duration = whole ? suite->duration_us : before;
        /* A suite that broke off may have run out of memory, so its peak counts if it is higher. */
        gint64 peak = MAX(suite->peak_tree_bytes, whole ? 0 : peak_before);
        if (!has_moved(before, duration, SHORTEST_US) &&
            !has_moved(peak_before, peak, SMALLEST_BYTES))
            continue;
        if (known == NULL)
            known = add_suite(durations, suite->name, suite->params);
        known->duration_us = duration;
        known->peak_memory_bytes = peak;
        changed = TRUE;
    }
    if (changed)
        run_record_write(durations->known, RECORD_WITHOUT_NAMES, durations->path, NULL);
}
