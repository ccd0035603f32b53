#include "mutation/killers.h"

#include "tree/path.h"

#include <string.h>

enum {
    MOST_BY_NAME = 8,
    SHORTEST_NAME = 3,
    /* A run of its own may take this share of its suite's time, since it is wasted on a survivor.
     */
    WORTHWHILE_SHARE = 3,
};

typedef struct {
    const SuiteResult *result;
    gint64 start_up_us; /* The time that no case accounts for. */
    GHashTable *passed; /* From a name to its TestCase. */
    GPtrArray *folded;  /* The names of its cases, as fold() gives them. */
} KnownSuite;

typedef struct {
    const Mutant *mutant;
    const KnownSuite *suite;
    const TestCase *test; /* NULL if no case of the baseline has the name. */
} Kill;

struct Killers {
    GMutex lock;
    GPtrArray *suites; /* KnownSuite * */
    GHashTable *kills; /* From a MutantFile to a GArray of Kill. */
    GHashTable *alone;
};

/* So that parse_date is found in ParseDateTests. */
static char *fold(const char *name, gsize length)
{
    GString *folded = g_string_sized_new(length);
    for (gsize i = 0; i < length; i++) {
        if (g_ascii_isalnum(name[i]))
            g_string_append_c(folded, g_ascii_tolower(name[i]));
    }
    return g_string_free(folded, FALSE);
}

static void known_suite_free(gpointer data)
{
    KnownSuite *suite = data;
    g_hash_table_unref(suite->passed);
    g_ptr_array_unref(suite->folded);
    g_free(suite);
}

static KnownSuite *known_suite_new(const SuiteResult *result)
{
    KnownSuite *suite = g_new(KnownSuite, 1);
    *suite = (KnownSuite){result, result->duration_us, g_hash_table_new(g_str_hash, g_str_equal),
                          g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < result->report->cases->len; i++) {
        TestCase *test = report_case(result->report, i);
        suite->start_up_us -= MIN(test_case_microseconds(test), suite->start_up_us);
        g_ptr_array_add(suite->folded, fold(test->name, strlen(test->name)));
        if (test->status == CASE_PASSED)
            g_hash_table_insert(suite->passed, (gpointer)test->name, test);
    }
    return suite;
}

Killers *killers_new(const RunResult *baseline)
{
    Killers *killers = g_new0(Killers, 1);
    g_mutex_init(&killers->lock);
    killers->suites = g_ptr_array_new_with_free_func(known_suite_free);
    killers->kills = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    killers->alone = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < baseline->suites->len; i++)
        g_ptr_array_add(killers->suites, known_suite_new(baseline->suites->pdata[i]));
    return killers;
}

void killers_free(Killers *killers)
{
    g_ptr_array_unref(killers->suites);
    g_hash_table_unref(killers->kills);
    g_hash_table_unref(killers->alone);
    g_mutex_clear(&killers->lock);
    g_free(killers);
}

void killers_learn(Killers *killers, const Mutant *mutant, const char *suite_id, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&killers->lock);
    GArray *kills = g_hash_table_lookup(killers->kills, mutant->file);
    if (kills == NULL) {
        kills = g_array_new(FALSE, FALSE, sizeof(Kill));
        g_hash_table_insert(killers->kills, (gpointer)mutant->file, kills);
    }
    for (guint i = 0; i < killers->suites->len; i++) {
        const KnownSuite *suite = killers->suites->pdata[i];
        if (strcmp(suite->result->id, suite_id) == 0)
            g_array_append_vals(
                kills, &(Kill){mutant, suite, g_hash_table_lookup(suite->passed, name)}, 1);
    }
}

static guint32 distance(const Mutant *one, const Mutant *other)
{
    return MAX(one->range.start, other->range.start) - MIN(one->range.start, other->range.start);
}

/* That of `suite`, unless it is NULL. */
static const Kill *nearest_kill(const Killers *killers, const Mutant *mutant,
                                const KnownSuite *suite)
{
    const GArray *kills = g_hash_table_lookup(killers->kills, mutant->file);
    const Kill *nearest = NULL;
    for (guint i = 0; kills != NULL && i < kills->len; i++) {
        const Kill *kill = &g_array_index(kills, Kill, i);
        if ((suite == NULL || kill->suite == suite) &&
            (nearest == NULL ||
             distance(kill->mutant, mutant) <= distance(nearest->mutant, mutant)))
            nearest = kill;
    }
    return nearest;
}

typedef struct {
    const KnownSuite *suite;
    gint64 rank; /* The lowest goes first. */
} Ranked;

static int by_rank(gconstpointer a, gconstpointer b)
{
    const Ranked *left = a;
    const Ranked *right = b;
    gint64 gap = left->rank != right->rank
                     ? left->rank - right->rank
                     : left->suite->result->duration_us - right->suite->result->duration_us;
    return (gap > 0) - (gap < 0);
}

static gboolean mentions(const KnownSuite *suite, const char *word)
{
    g_autofree char *id = fold(suite->result->id, strlen(suite->result->id));
    gboolean found = strstr(id, word) != NULL;
    for (guint i = 0; !found && i < suite->folded->len; i++)
        found = strstr(suite->folded->pdata[i], word) != NULL;
    return found;
}

/* Those that killed nearby, then those that name the file, and among equals the quickest. */
static GArray *rank_suites(const Killers *killers, const Mutant *mutant)
{
    const char *name = path_name(mutant->file->path);
    g_autofree char *stem = fold(name, strcspn(name, "."));
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < killers->suites->len; i++) {
        const KnownSuite *suite = killers->suites->pdata[i];
        const Kill *kill = nearest_kill(killers, mutant, suite);
        Ranked entry = {suite, kill != NULL ? distance(kill->mutant, mutant)
                                            : (gint64)G_MAXUINT32 + !mentions(suite, stem)};
        g_array_append_val(ranked, entry);
    }
    g_array_sort(ranked, by_rank);
    return ranked;
}

/* A test's rows add their arguments to its name. */
static gboolean is_case_of(const TestCase *test, const char *name)
{
    if (!g_str_has_prefix(test->name, name))
        return FALSE;
    const char *rest = test->name + strlen(name);
    return rest[0] == '\0' || strchr("([/<", rest[rest[0] == ' ']) != NULL;
}

static void add_by_name(const KnownSuite *suite, const Mutant *mutant, GPtrArray *tests)
{
    const char *function = mutant->function_name != NULL ? mutant->function_name : "";
    g_autofree char *word = fold(function, strlen(function));
    const Report *report = suite->result->report;
    for (guint i = 0; i < report->cases->len; i++) {
        TestCase *test = report_case(report, i);
        gboolean fits = mutant->test != NULL
                            ? is_case_of(test, mutant->test)
                            : strlen(word) >= SHORTEST_NAME && tests->len < MOST_BY_NAME &&
                                  strstr(suite->folded->pdata[i], word) != NULL;
        if (fits && test->status == CASE_PASSED)
            g_ptr_array_add(tests, test);
    }
}

static const KnownSuite *choose_tests(const Killers *killers, const Mutant *mutant,
                                      const GArray *ranked, GPtrArray *tests)
{
    const Kill *kill = mutant->test == NULL ? nearest_kill(killers, mutant, NULL) : NULL;
    gboolean is_close = kill != NULL && kill->mutant->function.start == mutant->function.start;
    for (guint i = 0; !is_close && i < ranked->len; i++) {
        const KnownSuite *suite = g_array_index(ranked, Ranked, i).suite;
        add_by_name(suite, mutant, tests);
        if (tests->len > 0)
            return suite;
    }
    if (kill == NULL || kill->test == NULL)
        return NULL;
    g_ptr_array_add(tests, (gpointer)kill->test);
    return kill->suite;
}

static char *key_of(const Guess *guess)
{
    GString *key = g_string_new(guess->suite);
    for (guint i = 0; i < guess->cases->len; i++)
        g_string_append_printf(key, "\n%s", (const char *)guess->cases->pdata[i]);
    return g_string_free(key, FALSE);
}

Guess killers_guess(Killers *killers, const Mutant *mutant)
{
    Guess guess = {g_ptr_array_new(), NULL, g_ptr_array_new()};
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_mutex_lock(&killers->lock);
    g_autoptr(GArray) ranked = rank_suites(killers, mutant);
    const KnownSuite *suite = choose_tests(killers, mutant, ranked, tests);
    g_mutex_unlock(&killers->lock);
    for (guint i = 0; i < ranked->len; i++)
        g_ptr_array_add(guess.suite_order, g_array_index(ranked, Ranked, i).suite->result->id);
    if (suite == NULL || !suite->result->selects_cases)
        return guess;
    gint64 cost_us = suite->start_up_us;
    for (guint i = 0; i < tests->len; i++) {
        cost_us += test_case_microseconds(tests->pdata[i]);
        g_ptr_array_add(guess.cases, (gpointer)((const TestCase *)tests->pdata[i])->name);
    }
    guess.suite = suite->result->id;
    if ((mutant->test == NULL && cost_us * WORTHWHILE_SHARE > suite->result->duration_us) ||
        killers_alone(killers, &guess) == ALONE_FAILS)
        guess.suite = NULL;
    return guess;
}

void guess_clear(Guess *guess)
{
    g_clear_pointer(&guess->suite_order, g_ptr_array_unref);
    g_clear_pointer(&guess->cases, g_ptr_array_unref);
}

Alone killers_alone(Killers *killers, const Guess *guess)
{
    g_autofree char *key = key_of(guess);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&killers->lock);
    return (Alone)GPOINTER_TO_INT(g_hash_table_lookup(killers->alone, key));
}

void killers_set_alone(Killers *killers, const Guess *guess, Alone alone)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&killers->lock);
    g_hash_table_insert(killers->alone, key_of(guess), GINT_TO_POINTER(alone));
}
