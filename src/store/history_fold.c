#include "store/history_fold.h"

#include "store/history_db.h"

#include <string.h>

typedef struct {
    guint32 ticks;
    guint32 peak_kib;
    guint8 outcome; /* 0: the run does not have this test. */
} Entry;

struct Folding {
    History *history;
    GHashTable *index; /* Of all tests. NULL until one is not where it was expected. */
    guint32 expected_id;
    guint32 lowest_free_id;
    GArray *entries; /* The Entry for each id, of the run that is being added. */
};

static guint hash_test(gconstpointer data)
{
    const HistoryTest *test = data;
    return (guint)test->hash + (test->params != NULL ? g_str_hash(test->params) : test->suite->id);
}

static gboolean is_same_test(gconstpointer left, gconstpointer right)
{
    const HistoryTest *a = left;
    const HistoryTest *b = right;
    gboolean same_place = a->params != NULL || b->params != NULL
                              ? g_strcmp0(a->params, b->params) == 0
                              : a->suite == b->suite;
    return same_place && a->hash == b->hash;
}

Folding *folding_begin(History *history)
{
    Folding *folding = g_new0(Folding, 1);
    folding->history = history;
    folding->entries = g_array_new(FALSE, TRUE, sizeof(Entry));
    for (guint id = 0; id < history->tests->len; id++) {
        HistoryTest *test = history->tests->pdata[id];
        if (test != NULL)
            test->hash = name_hash(test->name);
    }
    return folding;
}

static int latest_first(gconstpointer left, gconstpointer right)
{
    gint64 a = (*(HistoryRun *const *)left)->facts.started_at_us;
    gint64 b = (*(HistoryRun *const *)right)->facts.started_at_us;
    return (a < b) - (a > b);
}

void folding_end(Folding *folding)
{
    g_ptr_array_sort(folding->history->runs, latest_first);
    g_clear_pointer(&folding->index, g_hash_table_unref);
    g_array_unref(folding->entries);
    g_free(folding);
}

static const char *keep_text(const Folding *folding, const char *text)
{
    return text != NULL ? g_string_chunk_insert(folding->history->strings, text) : NULL;
}

static HistoryTest *add_test(Folding *folding, const HistoryTest *model)
{
    GPtrArray *tests = folding->history->tests;
    while (folding->lowest_free_id < tests->len && tests->pdata[folding->lowest_free_id] != NULL)
        folding->lowest_free_id++;
    if (folding->lowest_free_id == tests->len)
        g_ptr_array_add(tests, NULL);
    HistoryTest *test = g_new(HistoryTest, 1);
    *test = (HistoryTest){.id = folding->lowest_free_id,
                          .suite = model->suite != NULL ? model->suite : test,
                          .name = keep_text(folding, model->name),
                          .hash = model->hash,
                          .params = keep_text(folding, model->params),
                          .lane = keep_text(folding, model->lane)};
    tests->pdata[test->id] = test;
    g_hash_table_add(folding->index, test);
    history_db_put_test(folding->history->db, test);
    return test;
}

static HistoryTest *look_up(Folding *folding, const HistoryTest *model)
{
    const GPtrArray *tests = folding->history->tests;
    if (folding->index == NULL) {
        folding->index = g_hash_table_new(hash_test, is_same_test);
        for (guint id = 0; id < tests->len; id++) {
            if (tests->pdata[id] != NULL)
                g_hash_table_add(folding->index, tests->pdata[id]);
        }
    }
    HistoryTest *test = g_hash_table_lookup(folding->index, model);
    return test != NULL || model->name == NULL ? test : add_test(folding, model);
}

/* NULL for a new test whose name was left out. Most come in the order of their ids. */
static HistoryTest *identify(Folding *folding, const HistoryTest *model)
{
    const GPtrArray *tests = folding->history->tests;
    HistoryTest *test =
        folding->expected_id < tests->len ? tests->pdata[folding->expected_id] : NULL;
    if (test == NULL || !is_same_test(test, model))
        test = look_up(folding, model);
    if (test == NULL)
        return NULL;
    folding->expected_id = test->id + 1;
    if (folding->entries->len < tests->len)
        g_array_set_size(folding->entries, tests->len);
    return test;
}

static void enter_suite(Folding *folding, const SuiteRecord *record)
{
    HistoryTest *suite = identify(folding, &(HistoryTest){.name = record->name,
                                                          .hash = name_hash(record->name),
                                                          .params = record->params,
                                                          .lane = record->lane});
    if (strcmp(suite->lane, record->lane) != 0) {
        suite->lane = keep_text(folding, record->lane);
        history_db_put_test(folding->history->db, suite);
    }
    g_array_index(folding->entries, Entry, suite->id) =
        (Entry){record->ticks, record->peak_kib, record->outcome};

    const char *next_name = record->names;
    for (guint32 i = 0; i < record->case_count; i++) {
        HistoryTest model = {.suite = suite, .hash = record_wide_at(record->hashes, i)};
        if (next_name < record->names_end) {
            model.name = next_name;
            next_name += strlen(next_name) + 1;
        }
        const HistoryTest *test = identify(folding, &model);
        /* Some tools report as skipped what a filter left out. */
        if (test == NULL ||
            ((record->outcome & OUTCOME_PARTIAL) && !(record->outcomes[i] & OUTCOME_EXECUTED)))
            continue;
        Entry *entry = &g_array_index(folding->entries, Entry, test->id);
        entry->ticks = MAX(entry->ticks, record_number_at(record->times, i));
        entry->outcome |= record->outcomes[i];
    }
}

static void pack_entries(const Folding *folding, HistoryRun *run)
{
    GString *ranges = g_string_new(NULL);
    GString *peaks = g_string_new(NULL);
    guint8 *outcomes = g_new(guint8, folding->entries->len);
    guint8 *times = g_malloc_n(folding->entries->len, sizeof(guint32));
    const Entry *entries = (const Entry *)(void *)folding->entries->data;
    for (guint32 id = 0; id < folding->entries->len; id++) {
        guint32 first = id;
        for (; id < folding->entries->len && entries[id].outcome != 0; id++) {
            outcomes[run->count] = entries[id].outcome;
            record_set_number(times, run->count++, entries[id].ticks);
            if (history_test_is_suite(history_test(folding->history, id)))
                record_put_number(peaks, entries[id].peak_kib);
        }
        if (id > first) {
            record_put_number(ranges, first);
            record_put_number(ranges, id - first);
        }
    }
    run->ranges = g_string_free_to_bytes(ranges);
    run->outcomes = g_bytes_new_take(outcomes, run->count);
    run->peaks = g_string_free_to_bytes(peaks);
    run->times = g_bytes_new_take(times, run->count * sizeof(guint32));
}

void folding_add(Folding *folding, const RunRecord *record)
{
    History *history = folding->history;
    for (guint i = 0; i < history->runs->len; i++) {
        const HistoryRun *known = history->runs->pdata[i];
        if (known->facts.started_at_us == record->facts.started_at_us)
            return;
    }
    g_array_set_size(folding->entries, 0);
    folding->expected_id = 0;
    for (guint i = 0; i < record->suites->len; i++)
        enter_suite(folding, &g_array_index(record->suites, SuiteRecord, i));

    HistoryRun *run = g_new0(HistoryRun, 1);
    RunFacts *facts = &run->facts;
    *facts = record->facts;
    const char **texts[] = {&facts->verdict,     &facts->label,  &facts->branch,
                            &facts->fingerprint, &facts->bundle, &facts->typed};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = keep_text(folding, *texts[i]);
    pack_entries(folding, run);
    g_ptr_array_add(history->runs, run);
    history_db_put_run(history->db, run);
}
