#include "mutation/probes.h"

#include "mutation/lenient.h"
#include "mutation/rewrite.h"

/* No language takes this. */
#define BROKEN_SOURCE "\n@ ) proctor forces a failure here ( @\n"

typedef struct {
    const MutantFile *file;
    guint32 at;
    const char *text;   /* NULL: the trap before the statement of the first mutant. */
    GPtrArray *mutants; /* Those that it speaks for. */
    TrialOutcome outcome;
} Probe;

typedef struct {
    Campaign *campaign;
    GPtrArray *probes;
    GHashTable *by_place;
} Probing;

static void probe_free(gpointer data)
{
    g_ptr_array_unref(((Probe *)data)->mutants);
    g_free(data);
}

static Probing probing_new(Campaign *campaign)
{
    return (Probing){campaign, g_ptr_array_new_with_free_func(probe_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void probing_clear(Probing *probing)
{
    g_ptr_array_unref(probing->probes);
    g_hash_table_unref(probing->by_place);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Probing, probing_clear)

static char *place_key(const MutantFile *file, guint32 at)
{
    return g_strdup_printf("%u %s", at, file->path);
}

static void ask(Probing *probing, Mutant *mutant, guint32 at, const char *text)
{
    g_autofree char *key = place_key(mutant->file, at);
    Probe *probe = g_hash_table_lookup(probing->by_place, key);
    if (probe == NULL) {
        probe = g_memdup2(&(Probe){mutant->file, at, text, g_ptr_array_new()}, sizeof *probe);
        g_ptr_array_add(probing->probes, probe);
        g_hash_table_insert(probing->by_place, g_steal_pointer(&key), probe);
    }
    g_ptr_array_add(probe->mutants, mutant);
}

/* `content` is a version of the probe's file that is unchanged up to its place. */
static GBytes *insert(const Probe *probe, GBytes *content)
{
    MutantFile version = *probe->file;
    version.bytes = content;
    Mutant first = *(const Mutant *)probe->mutants->pdata[0];
    first.file = &version;
    return probe->text != NULL
               ? mutant_file_splice(&version, (ByteRange){probe->at, probe->at}, probe->text)
               : mutant_trap(&first);
}

static TrialOutcome outcome_of(const Campaign *campaign, const Trial *trial)
{
    g_autofree char *difference = trial->outcome == TRIAL_PASSED
                                      ? trial_difference(lab_reference(campaign->lab), trial)
                                      : NULL;
    return difference != NULL ? TRIAL_FAILED : trial->outcome;
}

static void run_probe(Lab *lab G_GNUC_UNUSED, guint worker, guint item, gpointer data)
{
    const Probing *probing = data;
    Campaign *campaign = probing->campaign;
    Probe *probe = probing->probes->pdata[item];
    g_autoptr(GBytes) content = insert(probe, probe->file->bytes);
    g_auto(Guess) guess = killers_guess(campaign->killers, probe->mutants->pdata[0]);
    TrialRequest request = {.stops_early = TRUE,
                            .suite_order = guess.suite_order,
                            .extra_cpu_us = campaign_extra_cpu(campaign, probe->file)};
    g_autoptr(Trial) trial = campaign_try(campaign, worker, probe->file, content, &request);
    probe->outcome = outcome_of(campaign, trial);
}

static int from_the_end(gconstpointer a, gconstpointer b)
{
    const Probe *left = *(Probe *const *)a;
    const Probe *right = *(Probe *const *)b;
    int order = g_strcmp0(left->file->path, right->file->path);
    return order != 0 ? order : (left->at < right->at) - (left->at > right->at);
}

static TrialOutcome try_together(Campaign *campaign, guint worker, Probe *const *probes,
                                 guint count)
{
    g_autoptr(GArray) edits = trial_edits_new();
    for (guint i = 0; i < count;) {
        const MutantFile *file = probes[i]->file;
        g_autoptr(GBytes) content = g_bytes_ref(file->bytes);
        for (; i < count && probes[i]->file == file; i++) {
            g_autoptr(GBytes) before = content;
            content = insert(probes[i], before);
        }
        trial_edits_add(edits, file->path, lenient_at_once(file, content));
    }
    TrialRequest request = {(TrialEdit *)(gpointer)edits->data, edits->len, .stops_early = TRUE};
    g_autoptr(Trial) trial = lab_try(campaign->lab, worker, &request);
    return outcome_of(campaign, trial);
}

/* Near the middle, or 0 if they cannot be parted. The traps of one file stay together. */
static guint place_to_part(Probe *const *probes, guint count)
{
    guint best = 0;
    for (guint i = 1; i < count && (best == 0 || i <= count / 2); i++) {
        if (probes[i]->text != NULL || probes[i]->file != probes[i - 1]->file)
            best = i;
    }
    return best;
}

static void sift(Campaign *campaign, guint worker, Probe *const *probes, guint count)
{
    TrialOutcome outcome = try_together(campaign, worker, probes, count);
    for (guint i = 0; i < count; i++)
        probes[i]->outcome = outcome;
    guint part = place_to_part(probes, count);
    if (outcome == TRIAL_PASSED || part == 0 || lab_is_stopped(campaign->lab))
        return;
    sift(campaign, worker, probes, part);
    sift(campaign, worker, probes + part, count - part);
}

static void sift_all(Lab *lab G_GNUC_UNUSED, guint worker, guint item G_GNUC_UNUSED, gpointer data)
{
    const Probing *probing = data;
    g_ptr_array_sort(probing->probes, from_the_end);
    sift(probing->campaign, worker, (Probe *const *)probing->probes->pdata, probing->probes->len);
}

/* For probes that will most likely all pass. */
static void run_together(Probing *probing, const char *title)
{
    lab_each(probing->campaign->lab,
             &(LabBatch){title, MIN(probing->probes->len, 1), sift_all, .data = probing});
}

GHashTable *probes_find_entered(Campaign *campaign, const GPtrArray *mutants)
{
    g_auto(Probing) probing = probing_new(campaign);
    for (guint i = 0; i < mutants->len; i++) {
        Mutant *mutant = mutants->pdata[i];
        if (mutant->statement.end != 0)
            ask(&probing, mutant, mutant->statement.start, NULL);
    }
    run_together(&probing, "unreached files");
    GHashTable *files = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < probing.probes->len; i++) {
        const Probe *probe = probing.probes->pdata[i];
        if (probe->outcome != TRIAL_PASSED)
            g_hash_table_add(files, (gpointer)probe->file);
    }
    return files;
}

static gboolean run_probes(Probing *probing, const char *title)
{
    return lab_each(probing->campaign->lab,
                    &(LabBatch){title, probing->probes->len, run_probe, .data = probing});
}

static void decide_all(Campaign *campaign, const Probe *probe, MutantStatus status,
                       const char *reason)
{
    for (guint i = 0; i < probe->mutants->len; i++)
        campaign_decide(campaign, probe->mutants->pdata[i], status, reason);
}

void probes_find_inactive(Campaign *campaign, GHashTable *active)
{
    g_auto(Probing) probing = probing_new(campaign);
    g_autoptr(GPtrArray) pending = campaign_select(campaign, MUTANT_PENDING);
    for (guint i = 0; i < pending->len; i++) {
        Mutant *mutant = pending->pdata[i];
        if (mutant->branch != NULL &&
            (active == NULL || !g_hash_table_contains(active, mutant->branch)))
            ask(&probing, mutant, mutant->branch->probe_at, mutant->branch->probe);
    }
    if (active != NULL)
        run_together(&probing, "conditional code");
    else
        run_probes(&probing, "conditional code");
    for (guint i = 0; i < probing.probes->len; i++) {
        const Probe *probe = probing.probes->pdata[i];
        const MutantBranch *branch = ((const Mutant *)probe->mutants->pdata[0])->branch;
        g_autofree char *reason = g_strdup_printf("this build leaves out `%s`, at line %u",
                                                  branch->condition, branch->line);
        if (probe->outcome == TRIAL_PASSED)
            decide_all(campaign, probe, MUTANT_INACTIVE, reason);
    }
}

static gboolean was_noticed(const Mutant *mutant)
{
    return mutant->status == MUTANT_KILLED || mutant->status == MUTANT_HUNG ||
           (mutant->status == MUTANT_SURVIVED && mutant->reason != NULL);
}

/* Adds the files in which the tests noticed something to `loaded`. */
static gboolean trap_survivors(Campaign *campaign, GHashTable *loaded)
{
    const GPtrArray *mutants = campaign->result->mutants;
    g_autoptr(GHashTable) reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < mutants->len; i++) {
        const Mutant *mutant = mutants->pdata[i];
        if (was_noticed(mutant)) {
            g_hash_table_add(reached, place_key(mutant->file, mutant->statement.start));
            g_hash_table_add(loaded, (gpointer)mutant->file);
        } else if (mutant->status == MUTANT_SURVIVED &&
                   (mutant->engine == MUTANT_ENGINE_SCHEMATA || mutant->is_reused)) {
            g_hash_table_add(loaded, (gpointer)mutant->file);
        }
    }
    g_auto(Probing) probing = probing_new(campaign);
    for (guint i = 0; i < mutants->len; i++) {
        Mutant *mutant = mutants->pdata[i];
        g_autofree char *key = place_key(mutant->file, mutant->statement.start);
        if (mutant->status == MUTANT_SURVIVED && mutant->statement.end != 0 &&
            mutant->engine != MUTANT_ENGINE_SCHEMATA && !mutant->is_reused &&
            !g_hash_table_contains(reached, key))
            ask(&probing, mutant, mutant->statement.start, NULL);
    }
    gboolean goes_on = run_probes(&probing, "reach of survivors");
    for (guint i = 0; i < probing.probes->len; i++) {
        const Probe *probe = probing.probes->pdata[i];
        if (probe->outcome == TRIAL_PASSED)
            decide_all(campaign, probe, MUTANT_UNREACHED, NULL);
        else
            g_hash_table_add(loaded, (gpointer)probe->file);
    }
    return goes_on;
}

static void refuse_all(Campaign *campaign, const Probing *probing)
{
    for (guint i = 0; i < probing->probes->len; i++)
        decide_all(campaign, probing->probes->pdata[i], MUTANT_UNMEASURED,
                   "the tests pass even when this file is broken");
    const Probe *first = probing->probes->pdata[0];
    mutation_result_add_finding(
        campaign->result, "mutants-not-loaded", SEVERITY_UNTRUSTED,
        "add a test that uses it; if there is one, have it use this source and not an earlier "
        "build or an installed copy, as with `build.run`",
        "the build and the tests pass even when %s is broken", first->file->path);
}

void probes_check_reach(Campaign *campaign)
{
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    if (!trap_survivors(campaign, loaded))
        return;
    g_auto(Probing) probing = probing_new(campaign);
    for (guint i = 0; i < campaign->result->mutants->len; i++) {
        Mutant *mutant = campaign->result->mutants->pdata[i];
        /* Its counter has told whether the tests come to it. */
        if (mutant->engine == MUTANT_ENGINE_SCHEMATA && g_hash_table_size(loaded) > 0)
            continue;
        if ((mutant_escaped(mutant) || mutant->status == MUTANT_INACTIVE) && !mutant->is_reused &&
            !g_hash_table_contains(loaded, mutant->file))
            ask(&probing, mutant, (guint32)g_bytes_get_size(mutant->file->bytes), BROKEN_SOURCE);
    }
    if (!run_probes(&probing, "forced failures") || probing.probes->len == 0)
        return;
    gboolean any_is_loaded = g_hash_table_size(loaded) > 0;
    for (guint i = 0; i < probing.probes->len; i++)
        any_is_loaded |= ((const Probe *)probing.probes->pdata[i])->outcome != TRIAL_PASSED;
    if (!any_is_loaded) {
        refuse_all(campaign, &probing);
        return;
    }
    for (guint i = 0; i < probing.probes->len; i++) {
        const Probe *probe = probing.probes->pdata[i];
        if (probe->outcome == TRIAL_PASSED)
            decide_all(campaign, probe, MUTANT_UNREACHED,
                       "neither the build nor any test reads this file");
    }
}
