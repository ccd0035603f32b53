/* Each run leaves one record. A result in it has a digest of its terms: its file, and what
 * `run --changed` knows of the suites that killed it, or else of every suite. */
#include "mutation/earlier.h"

#include "base/out_file.h"
#include "changes/digest.h"
#include "changes/reuse.h"
#include "changes/surroundings.h"
#include "mutation/trail.h"
#include "store/layout.h"
#include "tree/find.h"
#include "workspace/paths.h"

#include <glib/gstdio.h>

enum {
    RECORD_VERSION = 1,
    MOST_RECORDS = 8,
};

typedef struct {
    Json *json;
    GPtrArray *standing; /* Pairs of a Mutant and its Json, whose terms are as they were. */
} Record;

struct Earlier {
    const Settings *settings;
    Plan *plan;
    Reuse *reuse;
    Trail *trail;
    guint64 choices;

    GHashTable *suites; /* From an id to its terms (guint64 *). NULL before the baseline. */
    guint64 every_suite;
    GHashTable *files;  /* From a MutantFile to the digest (guint64 *) of its bytes. */
    GPtrArray *outdone; /* The paths of records that this run's makes needless. */
    GString *record;
};

/* A file that git ignores is in no inventory, and one that has gone is in no trail. */
static guint64 digest_ignored(const Inventory *inventory, const Trail *trail)
{
    guint64 sum = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, inventory->ignored);
    for (char *name; g_hash_table_iter_next(&each, (gpointer *)&name, NULL);) {
        g_autofree char *path = path_join(inventory->bounds->top, name);
        if (path_is_taken(path) && !trail_is_derived(trail, path))
            sum += digest_text(0, name);
    }
    return sum;
}

Earlier *earlier_open(const Settings *settings, char *const *words, guint64 choices)
{
    char *no_words[] = {NULL};
    g_autoptr(Plan) plan =
        plan_new(settings, &(PlanRequest){words != NULL ? (char **)words : no_words}, NULL);
    Reuse *reuse = plan != NULL ? reuse_describe(settings, plan) : NULL;
    if (reuse == NULL)
        return NULL;
    const Inventory *inventory = reuse_inventory(reuse);
    Trail *trail = trail_new(settings, inventory);
    Earlier *earlier = g_new(Earlier, 1);
    *earlier = (Earlier){
        settings,
        g_steal_pointer(&plan),
        reuse,
        trail,
        digest_number(choices, digest_ignored(inventory, trail)),
        .files = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .outdone = g_ptr_array_new_with_free_func(g_free),
    };
    return earlier;
}

/* A suite that only the build brings to light depends on every file. */
static void weigh_suites(Earlier *earlier, const RunResult *baseline)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    guint64 planned = 0;
    for (guint i = 0; i < earlier->plan->suites->len; i++) {
        g_hash_table_insert(places, plan_suite(earlier->plan, i)->suite->id, GUINT_TO_POINTER(i));
        planned += reuse_digest(earlier->reuse, i);
    }
    guint64 unplanned = digest_number(planned, reuse_inventory(earlier->reuse)->identity);
    earlier->suites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < baseline->suites->len; i++) {
        const SuiteResult *suite = baseline->suites->pdata[i];
        gpointer place = NULL;
        guint64 terms = g_hash_table_lookup_extended(places, suite->id, NULL, &place)
                            ? reuse_digest(earlier->reuse, GPOINTER_TO_UINT(place))
                            : digest_number(unplanned, surroundings_of_environment());
        terms = digest_number(digest_text(terms, suite->id), (guint64)suite->counts.passed);
        g_hash_table_insert(earlier->suites, g_strdup(suite->id), g_memdup2(&terms, sizeof terms));
        earlier->every_suite += terms;
    }
}

static char *terms_of(Earlier *earlier, const Campaign *campaign, const Mutant *mutant,
                      const GPtrArray *killers)
{
    if (earlier->suites == NULL)
        weigh_suites(earlier, lab_reference(campaign->lab)->run);
    guint64 *file = g_hash_table_lookup(earlier->files, mutant->file);
    if (file == NULL) {
        gsize size = 0;
        gconstpointer bytes = g_bytes_get_data(mutant->file->bytes, &size);
        file = g_memdup2(&(guint64){XXH3_64bits(bytes, size)}, sizeof *file);
        g_hash_table_insert(earlier->files, (gpointer)mutant->file, file);
    }
    guint64 terms = digest_number(earlier->choices, *file);
    for (guint i = 0; i < killers->len; i += 2) {
        const guint64 *suite = g_hash_table_lookup(earlier->suites, killers->pdata[i]);
        terms = digest_number(terms, suite != NULL ? *suite : earlier->every_suite);
    }
    gboolean needs_all = killers->len == 0 || campaign->by_test;
    return digest_format(needs_all ? digest_number(terms, earlier->every_suite) : terms);
}

/* The oldest first. */
static GPtrArray *list_records(const Earlier *earlier)
{
    g_autofree char *folder = layout_path(earlier->settings->root, LAYOUT_MUTATION);
    GPtrArray *paths = tree_find(folder, "results-*.json");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = paths->pdata[i];
        paths->pdata[i] = path_join(folder, name);
    }
    return paths;
}

static void record_clear(gpointer data)
{
    Record *record = data;
    json_free(record->json);
    g_ptr_array_unref(record->standing);
}

static Record read_record(Earlier *earlier, Campaign *campaign, const char *path)
{
    Record record = {json_read_file(path, NULL), g_ptr_array_new()};
    const GPtrArray *mutants = campaign->result->mutants;
    gboolean is_known = json_integer(record.json, "version", 0) == RECORD_VERSION;
    const Json *results = is_known ? json_member(record.json, "results") : NULL;
    gint64 met = 0;
    for (guint i = 0; results != NULL && i < mutants->len; i++) {
        Mutant *mutant = mutants->pdata[i];
        Json *result = json_member(results, mutant->id);
        g_autoptr(LedgerEntry) entry = ledger_entry_read(result);
        met += entry != NULL;
        if (entry == NULL || mutant->status != MUTANT_PENDING)
            continue;
        g_autofree char *terms = terms_of(earlier, campaign, mutant, entry->killers);
        if (json_text_is(result, "terms", terms)) {
            g_ptr_array_add(record.standing, mutant);
            g_ptr_array_add(record.standing, result);
        } else if (entry->killers->len >= 2) {
            killers_learn(campaign->killers, mutant, entry->killers->pdata[0],
                          entry->killers->pdata[1]);
        }
    }
    if (met == json_integer(record.json, "count", 0))
        g_ptr_array_add(earlier->outdone, g_strdup(path));
    return record;
}

typedef struct {
    TrialRequest request;
    char *trouble;
} Tracing;

static void trace(Lab *lab, guint worker, guint item G_GNUC_UNUSED, gpointer data)
{
    Tracing *tracing = data;
    g_autoptr(Trial) trial = lab_try(lab, worker, &tracing->request);
    tracing->trouble = trial->outcome != TRIAL_PASSED ? g_strdup(trial->reason)
                                                      : trial_difference(lab_reference(lab), trial);
}

/* NULL, or why it is not known. */
static char *find_trail(Earlier *earlier, Lab *lab, const TrialRequest *harmless)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tracing tracing = {*harmless};
    tracing.request.looked_at = paths;
    if (!lab_each(lab, &(LabBatch){"what the tests read", 1, trace, .data = &tracing}) &&
        tracing.trouble == NULL)
        return g_strdup("the run ended first");
    GHashTableIter each;
    g_hash_table_iter_init(&each, paths);
    for (char *path; g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
        if (!lab_owns(lab, path))
            trail_add(earlier->trail, path);
    }
    return tracing.trouble;
}

static guint take_standing(Campaign *campaign, const Record *record)
{
    guint taken = 0;
    for (guint i = 0; i < record->standing->len; i += 2) {
        Mutant *mutant = record->standing->pdata[i];
        if (mutant->status != MUTANT_PENDING)
            continue;
        g_autoptr(LedgerEntry) entry = ledger_entry_read(record->standing->pdata[i + 1]);
        mutant->is_reused = TRUE;
        campaign_enter(campaign, mutant, entry);
        taken++;
    }
    return taken;
}

void earlier_reuse(Earlier *earlier, Campaign *campaign, const TrialRequest *harmless)
{
    if (earlier == NULL)
        return;
    g_autoptr(GPtrArray) paths = list_records(earlier);
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_array_set_clear_func(records, record_clear);
    for (guint i = 0; i < paths->len; i++) {
        Record record = read_record(earlier, campaign, paths->pdata[i]);
        if (record.standing->len > 0)
            g_array_prepend_val(records, record);
        else
            record_clear(&record);
    }
    if (records->len == 0 || !lab_is_sealed(campaign->lab))
        return;
    g_autofree char *trouble = find_trail(earlier, campaign->lab, harmless);
    const char *change = NULL;
    guint reused = 0;
    for (guint i = 0; trouble == NULL && change == NULL && i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        change = trail_find_change(earlier->trail, record->json);
        reused += change == NULL ? take_standing(campaign, record) : 0;
    }
    char *note =
        reused > 0 ? g_strdup_printf("reused: %u of the results are those of earlier runs, since "
                                     "nothing that they depend on has changed; --fresh runs them "
                                     "again",
                                     reused)
        : change != NULL
            ? g_strdup_printf("no earlier result is reused, since %s has changed", change)
            : g_strdup_printf("no earlier result is reused, since what the tests read is not "
                              "known: %s",
                              trouble);
    g_ptr_array_add(campaign->result->notes, note);
}

/* A server's answers are not known, and a resumed result has looser terms. */
void earlier_gather(Earlier *earlier, const Campaign *campaign)
{
    if (earlier == NULL || !lab_is_sealed(campaign->lab) || lab_is_stopped(campaign->lab) ||
        ledger_has_resumed(campaign->ledger))
        return;
    JsonWriter json = {.out = earlier->record = g_string_new(NULL)};
    json_open_object(&json, NULL);
    json_put_int(&json, "version", RECORD_VERSION);
    trail_put_moment(earlier->trail, &json);
    json_open_object(&json, "results");
    g_autoptr(GPtrArray) nobody = g_ptr_array_new();
    guint count = 0;
    for (guint i = 0; i < campaign->result->mutants->len; i++) {
        const Mutant *mutant = campaign->result->mutants->pdata[i];
        if (mutant->status == MUTANT_PENDING || mutant->status == MUTANT_UNMEASURED)
            continue;
        const LedgerEntry *tried = ledger_find(campaign->ledger, mutant);
        gboolean has_killers = mutant->status == MUTANT_KILLED && tried != NULL;
        LedgerEntry entry = {mutant->status, mutant->reason, has_killers ? tried->killers : nobody,
                             mutant->duration_us, mutant->engine};
        g_autofree char *terms = terms_of(earlier, campaign, mutant, entry.killers);
        json_open_object(&json, mutant->id);
        json_put_text(&json, "terms", terms);
        ledger_entry_put(&json, &entry);
        json_close(&json);
        count++;
    }
    json_close(&json);
    json_put_int(&json, "count", count);
    json_close(&json);
}

static void store(const Earlier *earlier)
{
    g_autofree char *folder = layout_make(earlier->settings->root, LAYOUT_MUTATION, NULL);
    if (folder == NULL)
        return;
    for (guint i = 0; i < earlier->outdone->len; i++)
        (void)g_unlink(earlier->outdone->pdata[i]);
    g_autofree char *path =
        g_strdup_printf("%s/results-%020" G_GINT64_FORMAT ".json", folder, g_get_real_time());
    (void)out_file_put_whole(path, earlier->record->str, (gssize)earlier->record->len, 0666, NULL);
    g_autoptr(GPtrArray) paths = list_records(earlier);
    for (guint i = 0; i + MOST_RECORDS < paths->len; i++)
        (void)g_unlink(paths->pdata[i]);
}

void earlier_close(Earlier *earlier, gboolean keeps)
{
    if (earlier == NULL)
        return;
    if (earlier->record != NULL) {
        if (keeps)
            store(earlier);
        g_string_free(earlier->record, TRUE);
    }
    g_clear_pointer(&earlier->suites, g_hash_table_unref);
    g_hash_table_unref(earlier->files);
    g_ptr_array_unref(earlier->outdone);
    trail_free(earlier->trail);
    reuse_free(earlier->reuse);
    plan_free(earlier->plan);
    g_free(earlier);
}
