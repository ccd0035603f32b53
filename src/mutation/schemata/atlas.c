#include "mutation/schemata/atlas.h"

#include "mutation/trial/hits.h"

#include <string.h>

enum {
    /* Added to each test's time, so that among quick ones the likeliest goes first. */
    TEST_OVERHEAD_US = 1000,
};

/* The chance that a test kills a mutant that it comes to, before anything is known. */
static const double first_chance = 0.3;

typedef struct {
    float kills, tries;
} Record;

struct Atlas {
    GMutex lock;
    GPtrArray *hosts;
    const GPtrArray *footprints; /* In the order in which their steps began. */
    /* For each counter: NULL, or the footprints that come to it and `may_write`. */
    GPtrArray **writers;
    guint counter_count;
    /* For each counter, NULL or a list: the tests that come to it, and the hosts that do so outside
     * any test. */
    GPtrArray **tests, **sharing_hosts;
    GHashTable *records; /* From a function's key to a table from a HostedTest to its Record. */
};

static void test_free(gpointer test)
{
    g_free(((HostedTest *)test)->name);
    g_free(test);
}

static void host_free(gpointer host)
{
    g_hash_table_unref(((Host *)host)->tests);
    g_free(host);
}

/* Whether the hosts of `owner` run the tests of `step`. */
static gboolean stands_for(const Footprint *owner, const Footprint *step)
{
    return owner == step || (step->is_hosted && g_strcmp0(owner->suite, step->suite) == 0);
}

static gboolean has_any(const Footprint *footprint, const guint8 *is_wanted, guint counter_count)
{
    for (guint i = 0; i < footprint->hits->len; i++) {
        guint counter = g_array_index(footprint->hits, Hit, i).counter;
        if (counter < counter_count && is_wanted[counter])
            return TRUE;
    }
    return FALSE;
}

static void add_once(GPtrArray **list, gpointer item)
{
    if (*list == NULL)
        *list = g_ptr_array_new();
    if ((*list)->len == 0 || (*list)->pdata[(*list)->len - 1] != item)
        g_ptr_array_add(*list, item);
}

static void index_writers(Atlas *atlas)
{
    for (guint i = 0; i < atlas->footprints->len; i++) {
        Footprint *footprint = atlas->footprints->pdata[i];
        for (guint n = 0; footprint->may_write && n < footprint->hits->len; n++) {
            guint counter = g_array_index(footprint->hits, Hit, n).counter;
            if (counter < atlas->counter_count)
                add_once(&atlas->writers[counter], footprint);
        }
    }
}

Atlas *atlas_new(const Trial *woven, const GPtrArray *strands, guint counter_count)
{
    Atlas *atlas = g_new(Atlas, 1);
    *atlas = (Atlas){
        .hosts = g_ptr_array_new_with_free_func(host_free),
        .footprints = woven->footprints,
        .writers = g_new0(GPtrArray *, counter_count),
        .counter_count = counter_count,
        .tests = g_new0(GPtrArray *, counter_count),
        .sharing_hosts = g_new0(GPtrArray *, counter_count),
        .records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_hash_table_unref),
    };
    g_mutex_init(&atlas->lock);
    index_writers(atlas);
    g_autofree guint8 *is_wanted = g_new0(guint8, counter_count);
    for (guint i = 0; i < strands->len; i++)
        is_wanted[((const Strand *)strands->pdata[i])->counter] = TRUE;
    for (guint i = 0; i < woven->footprints->len; i++) {
        const Footprint *owner = woven->footprints->pdata[i];
        gboolean is_needed = FALSE;
        for (guint n = 0; owner->hosts->len > 0 && !is_needed && n < woven->footprints->len; n++) {
            const Footprint *step = woven->footprints->pdata[n];
            is_needed = stands_for(owner, step) && has_any(step, is_wanted, counter_count);
        }
        for (guint n = 0; is_needed && n < owner->hosts->len; n++) {
            Host host = {owner, owner->hosts->pdata[n], atlas->hosts->len,
                         g_hash_table_new_full(NULL, NULL, NULL, test_free)};
            g_ptr_array_add(atlas->hosts, g_memdup2(&host, sizeof host));
        }
    }
    return atlas;
}

void atlas_free(Atlas *atlas)
{
    for (guint i = 0; i < atlas->counter_count; i++) {
        g_clear_pointer(&atlas->tests[i], g_ptr_array_unref);
        g_clear_pointer(&atlas->sharing_hosts[i], g_ptr_array_unref);
        g_clear_pointer(&atlas->writers[i], g_ptr_array_unref);
    }
    g_free(atlas->writers);
    g_free(atlas->tests);
    g_free(atlas->sharing_hosts);
    g_hash_table_unref(atlas->records);
    g_ptr_array_unref(atlas->hosts);
    g_mutex_clear(&atlas->lock);
    g_free(atlas);
}

const GPtrArray *atlas_hosts(const Atlas *atlas)
{
    return atlas->hosts;
}

gboolean atlas_covers(const Atlas *atlas, const Footprint *footprint)
{
    gboolean has_host = FALSE;
    for (guint i = 0; i < atlas->hosts->len; i++) {
        Host *host = atlas->hosts->pdata[i];
        if (stands_for(host->footprint, footprint) && !g_atomic_int_get(&host->is_usable))
            return FALSE;
        has_host |= stands_for(host->footprint, footprint);
    }
    return has_host;
}

/* From each name of the suite to a set of CaseStatus. */
static GHashTable *statuses_in(const RunResult *baseline, const char *suite_id)
{
    GHashTable *statuses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < baseline->suites->len; i++) {
        const SuiteResult *suite = baseline->suites->pdata[i];
        for (guint n = 0; g_str_equal(suite->id, suite_id) && n < suite->report->cases->len; n++) {
            const TestCase *test = report_case(suite->report, n);
            guint set = GPOINTER_TO_UINT(g_hash_table_lookup(statuses, test->name));
            g_hash_table_insert(statuses, (gpointer)test->name,
                                GUINT_TO_POINTER(set | 1U << test->status));
        }
    }
    return statuses;
}

typedef struct {
    Atlas *atlas;
    Host *host;
    GHashTable *statuses;
    HostedTest *running;
    gboolean knows_a_name;
} Reading;

static void read_hits(const Reading *reading, const char *text)
{
    Atlas *atlas = reading->atlas;
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    hits_read(text, hits);
    *(reading->running != NULL ? &reading->running->hits : &reading->host->other_hits) +=
        hits_sum(hits);
    for (guint i = 0; i < hits->len; i++) {
        guint counter = g_array_index(hits, Hit, i).counter;
        if (counter < atlas->counter_count && reading->running != NULL)
            add_once(&atlas->tests[counter], reading->running);
        else if (counter < atlas->counter_count)
            add_once(&atlas->sharing_hosts[counter], reading->host);
    }
}

/* A name that the baseline lacks may be random, or in quarantine. */
static char *read_end(Reading *reading, HostedTest *test, const char *rest)
{
    reading->running = NULL;
    CaseStatus status = g_str_has_prefix(rest, "passed")    ? CASE_PASSED
                        : g_str_has_prefix(rest, "skipped") ? CASE_SKIPPED
                                                            : CASE_FAILED;
    test->duration_us += g_ascii_strtoll(rest + strcspn(rest, " "), NULL, 10);
    guint set = GPOINTER_TO_UINT(g_hash_table_lookup(reading->statuses, test->name));
    if (set & 1U << CASE_INCONCLUSIVE)
        set |= 1U << CASE_SKIPPED;
    if (set != 0 && (set & 1U << status) == 0)
        return g_strdup_printf("%s %s there", test->name,
                               status == CASE_SKIPPED ? "was skipped" : case_status_name(status));
    test->is_usable = set != 0 && status == CASE_PASSED;
    reading->knows_a_name |= set != 0;
    return NULL;
}

static char *read_line(Reading *reading, const char *line)
{
    char *rest = NULL;
    guint number = (guint)g_ascii_strtoull(line + strcspn(line, " "), &rest, 10);
    rest += *rest == ' ';
    HostedTest *test = g_hash_table_lookup(reading->host->tests, GUINT_TO_POINTER(number));
    if (g_str_has_prefix(line, "test ") && test == NULL) {
        HostedTest new = {reading->host, number, g_strcompress(rest),
                          g_hash_table_size(reading->host->tests)};
        g_hash_table_insert(reading->host->tests, GUINT_TO_POINTER(number),
                            g_memdup2(&new, sizeof new));
    } else if (g_str_has_prefix(line, "begin ")) {
        reading->running = test;
    } else if (g_str_has_prefix(line, "hits")) {
        read_hits(reading, line);
    } else if (g_str_has_prefix(line, "end ") && test != NULL) {
        return read_end(reading, test, rest);
    } else if (g_str_has_prefix(line, "error") || g_str_has_prefix(line, "died")) {
        return g_strconcat("it said: ", line, NULL);
    }
    return NULL;
}

char *atlas_record(Atlas *atlas, Host *host, char *const *lines, const RunResult *baseline)
{
    g_autoptr(GHashTable) statuses = statuses_in(baseline, host->footprint->suite);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&atlas->lock);
    Reading reading = {atlas, host, statuses};
    char *fault = NULL;
    for (; fault == NULL && *lines != NULL; lines++)
        fault = read_line(&reading, *lines);
    if (fault == NULL && !reading.knows_a_name && g_hash_table_size(host->tests) > 0)
        fault = g_strdup("its tests have other names than the baseline's");
    g_atomic_int_set(&host->is_usable, fault == NULL);
    return fault;
}

static GHashTable *records_near(Atlas *atlas, const Mutant *mutant)
{
    g_autofree char *key = g_strdup_printf("%u %s", mutant->function.start, mutant->file->path);
    GHashTable *records = g_hash_table_lookup(atlas->records, key);
    if (records == NULL) {
        records = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(atlas->records, g_steal_pointer(&key), records);
    }
    return records;
}

void atlas_learn(Atlas *atlas, const Strand *strand, HostedTest *const *tests, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&atlas->lock);
    GHashTable *records = records_near(atlas, strand->mutant);
    for (guint i = 0; i < count; i++) {
        Record *record = g_hash_table_lookup(records, tests[i]);
        if (record == NULL)
            g_hash_table_insert(records, tests[i], record = g_new0(Record, 1));
        record->tries++;
        record->kills += (float)(i == count - 1);
    }
}

typedef struct {
    HostedTest *test;
    double promise;
    const double *best_of_host;
} Ranked;

static int by_promise(gconstpointer a, gconstpointer b)
{
    const Ranked *left = a;
    const Ranked *right = b;
    const Host *host = left->test->host;
    gboolean is_same = host == right->test->host;
    double gap =
        is_same ? right->promise - left->promise : *right->best_of_host - *left->best_of_host;
    if (gap != 0)
        return gap > 0 ? 1 : -1;
    return is_same ? (left->test->number > right->test->number) -
                         (left->test->number < right->test->number)
                   : (int)host->place - (int)right->test->host->place;
}

/* To 1 for a test that comes to the counter itself, and to 0 for one that only shares with it. */
static GHashTable *gather_tests(const Atlas *atlas, guint counter)
{
    GHashTable *tests = g_hash_table_new(NULL, NULL);
    const GPtrArray *hosts = atlas->sharing_hosts[counter];
    for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
        GHashTableIter each;
        gpointer test = NULL;
        g_hash_table_iter_init(&each, ((const Host *)hosts->pdata[i])->tests);
        while (g_hash_table_iter_next(&each, NULL, &test)) {
            if (g_atomic_int_get(&((HostedTest *)test)->is_usable))
                g_hash_table_insert(tests, test, NULL);
        }
    }
    for (guint i = 0; atlas->tests[counter] != NULL && i < atlas->tests[counter]->len; i++)
        g_hash_table_insert(tests, atlas->tests[counter]->pdata[i], GINT_TO_POINTER(1));
    return tests;
}

static gboolean is_in_hosts(gpointer test, gpointer value G_GNUC_UNUSED, gpointer hosts)
{
    return g_hash_table_contains(hosts, ((const HostedTest *)test)->host);
}

/* What a step with no host writes would be the unchanged code's in a host. So the tests that come
 * after it are taken out. Says whether any was. */
static gboolean drop_readers(const Atlas *atlas, guint counter, GHashTable *tests)
{
    const GPtrArray *writers = atlas->writers[counter];
    const Footprint *writer = NULL;
    for (guint i = 0; writers != NULL && writer == NULL && i < writers->len; i++) {
        if (!atlas_covers(atlas, writers->pdata[i]))
            writer = writers->pdata[i];
    }
    if (writer == NULL)
        return FALSE;
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    for (guint i = atlas->footprints->len; i-- > 0 && atlas->footprints->pdata[i] != writer;) {
        const Footprint *step = atlas->footprints->pdata[i];
        for (guint n = 0; n < atlas->hosts->len; n++) {
            if (stands_for(((const Host *)atlas->hosts->pdata[n])->footprint, step))
                g_hash_table_add(later, atlas->hosts->pdata[n]);
        }
    }
    return g_hash_table_foreach_remove(tests, is_in_hosts, later) > 0;
}

static int in_own_order(gconstpointer a, gconstpointer b)
{
    const HostedTest *left = *(HostedTest *const *)a;
    const HostedTest *right = *(HostedTest *const *)b;
    return left->host != right->host ? (int)left->host->place - (int)right->host->place
                                     : (int)left->turn - (int)right->turn;
}

/* NULL unless a host of `tests` rewrites files. What it wrote is gone before the next host's turn.
 */
static GPtrArray *keep_own_order(GHashTable *tests, gboolean *are_all)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    gboolean any_rewrites = FALSE;
    GHashTableIter each;
    gpointer key = NULL;
    for (g_hash_table_iter_init(&each, tests); g_hash_table_iter_next(&each, &key, NULL);) {
        g_ptr_array_add(all, key);
        any_rewrites |= ((const HostedTest *)key)->host->rewrites_files;
    }
    if (!any_rewrites)
        return NULL;
    g_ptr_array_sort(all, in_own_order);
    guint count = 0;
    for (const Host *last = NULL; count < all->len; count++) {
        HostedTest *test = all->pdata[count];
        if (!g_atomic_int_get(&test->is_usable) || !g_atomic_int_get(&test->host->is_usable) ||
            (last != NULL && last != test->host && last->rewrites_files))
            break;
        last = test->host;
    }
    *are_all &= count == all->len;
    g_ptr_array_set_size(all, (gint)count);
    return g_steal_pointer(&all);
}

GPtrArray *atlas_choose(Atlas *atlas, const Strand *strand, gboolean *are_all)
{
    g_autoptr(GHashTable) tests = gather_tests(atlas, strand->counter);
    *are_all &= !drop_readers(atlas, strand->counter, tests);
    GPtrArray *unsorted = keep_own_order(tests, are_all);
    if (unsorted != NULL)
        return unsorted;
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    g_autofree double *bests = g_new0(double, atlas->hosts->len);
    GHashTableIter each;
    gpointer key = NULL, comes = NULL;
    g_mutex_lock(&atlas->lock);
    GHashTable *records = records_near(atlas, strand->mutant);
    for (g_hash_table_iter_init(&each, tests); g_hash_table_iter_next(&each, &key, &comes);) {
        HostedTest *test = key;
        if (!g_atomic_int_get(&test->is_usable) || !g_atomic_int_get(&test->host->is_usable)) {
            *are_all = FALSE;
            continue;
        }
        const Record *record = g_hash_table_lookup(records, test);
        double chance = comes != NULL ? first_chance : first_chance / 4;
        if (record != NULL)
            chance = (record->kills + chance) / (record->tries + 1);
        double *best = &bests[test->host->place];
        Ranked entry = {test, chance / (double)(test->duration_us + TEST_OVERHEAD_US), best};
        *best = MAX(*best, entry.promise);
        g_array_append_val(ranked, entry);
    }
    g_mutex_unlock(&atlas->lock);
    g_array_sort(ranked, by_promise);
    GPtrArray *chosen = g_ptr_array_sized_new(ranked->len);
    for (guint i = 0; i < ranked->len; i++)
        g_ptr_array_add(chosen, g_array_index(ranked, Ranked, i).test);
    return chosen;
}
