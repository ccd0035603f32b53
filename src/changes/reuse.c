#include "changes/reuse.h"

#include "changes/choosing.h"
#include "changes/digest.h"
#include "changes/terms.h"
#include "model/placement.h"
#include "store/run_record.h"

enum {
    /* An ordinary run looks at this many files, and at more if it is expected to take a while. */
    FREE_FILES = 200,
    FREE_FILES_PER_SUITE = 2,
    RUN_US_PER_FILE = 500,
};

static guint budget_of(const Reuse *reuse)
{
    gint64 expected_us = 0;
    for (guint i = 0; i < reuse->count; i++)
        expected_us += reuse->candidates[i].planned->expected_us;
    expected_us /= MAX(MIN(run_options_jobs(reuse->options, reuse->settings), reuse->count), 1);
    return FREE_FILES + FREE_FILES_PER_SUITE * reuse->count +
           (guint)MIN(expected_us / RUN_US_PER_FILE, 1 << 24);
}

static void declare_writes(Reuse *reuse)
{
    const Settings *settings = reuse->settings;
    const char *root = reuse->inventory->bounds->root;
    patterns_add_all(&reuse->declared_writes, root, settings->workspace.writable);
    patterns_add_all(&reuse->declared_writes, root, settings->not_inputs);
    for (guint i = 0; i < reuse->count; i++) {
        const Suite *suite = reuse->candidates[i].planned->suite;
        patterns_add_all(&reuse->declared_writes, root, suite->regenerates);
        for (guint n = 0; suite->files != NULL && n < suite->files->len; n++)
            patterns_add(&reuse->declared_writes, root,
                         g_array_index(suite->files, Placement, n).to);
    }
}

static void list_candidates(Reuse *reuse)
{
    reuse->count = reuse->plan->suites->len;
    reuse->candidates = g_new0(Candidate, reuse->count + 1);
    guint64 today = (guint64)(g_get_real_time() / G_TIME_SPAN_DAY);
    guint place = 0;
    for (guint i = 0; i < reuse->count; i++) {
        PlannedSuite *planned = plan_suite(reuse->plan, i);
        const Suite *suite = planned->suite;
        while (place < reuse->suites->len && reuse->suites->pdata[place] != suite)
            place++;
        g_assert(place < reuse->suites->len);
        char *key = suite->typed != NULL ? g_strdup_printf("-- %" G_GINT64_MODIFIER "x",
                                                           digest_text(0, suite->typed))
                                         : suite_key(suite->name, suite->params);
        reuse->candidates[i] = (Candidate){planned, key, place, .terms.day = today};
    }
}

static gboolean take_inventory(Reuse *reuse, GError **error)
{
    const Settings *settings = reuse->settings;
    InventoryRequest request = reuse->request.inventory;
    if (!reuse->request.only_changed) {
        const Suite *first = reuse->count > 0 ? reuse->candidates[0].planned->suite : NULL;
        if (first == NULL || request.stores_nothing || first->typed != NULL ||
            reuse->plan->filtered || reuse->options->no_build)
            return FALSE;
        request.budget = budget_of(reuse);
    }
    reuse->inventory = inventory_take(settings, &request, error);
    return reuse->inventory != NULL;
}

static Reuse *start(const Settings *settings, Plan *plan, const RunOptions *options,
                    const ReuseRequest *request)
{
    Reuse *reuse = g_new0(Reuse, 1);
    *reuse = (Reuse){settings, plan, options, *request, .suites = settings->suites};
    reuse->reaches = g_ptr_array_new_with_free_func((GDestroyNotify)reach_free);
    g_ptr_array_set_size(reuse->reaches, (gint)settings->suites->len);
    list_candidates(reuse);
    return reuse;
}

Reuse *reuse_describe(const Settings *settings, Plan *plan)
{
    static const RunOptions usual;
    ReuseRequest request = {.only_changed = TRUE, .inventory.stores_nothing = TRUE};
    g_autoptr(Reuse) reuse = start(settings, plan, &usual, &request);
    g_autoptr(GError) error = NULL;
    if (!take_inventory(reuse, &error))
        return NULL;
    reuse->passes = passes_read(settings->root);
    terms_describe(reuse);
    reuse_begin_suites(reuse);
    return g_steal_pointer(&reuse);
}

guint64 reuse_digest(const Reuse *reuse, guint place)
{
    const Candidate *one = &reuse->candidates[place];
    const guint64 parts[] = {one->terms.settings, one->terms.environment, one->terms.tools,
                             one->terms.inputs};
    return XXH3_64bits_withSeed(parts, sizeof parts, digest_text(0, one->key));
}

Reuse *reuse_new(const Settings *settings, Plan *plan, const RunOptions *options,
                 const ReuseRequest *request, GError **error)
{
    g_autoptr(Reuse) reuse = start(settings, plan, options, request);
    g_autoptr(GError) failure = NULL;
    if (!take_inventory(reuse, &failure)) {
        if (request->only_changed && failure != NULL)
            g_ptr_array_add(settings->notes,
                            g_strconcat("--changed ran everything: ", failure->message, NULL));
        return g_steal_pointer(&reuse);
    }
    reuse->passes = passes_read(settings->root);
    declare_writes(reuse);
    terms_describe(reuse);
    if (request->only_changed && !choosing_decide(reuse, error))
        return NULL;
    if (!reuse_covers_all(reuse))
        inventory_stamp(reuse->inventory);
    return g_steal_pointer(&reuse);
}

void reuse_free(Reuse *reuse)
{
    if (reuse == NULL)
        return;
    for (guint i = 0; i < reuse->count; i++) {
        g_free(reuse->candidates[i].key);
        g_free(reuse->candidates[i].why);
        suite_result_free(reuse->candidates[i].earlier);
    }
    g_free(reuse->candidates);
    g_ptr_array_unref(reuse->reaches);
    inventory_free(reuse->inventory);
    g_clear_pointer(&reuse->passes, g_hash_table_unref);
    g_clear_pointer(&reuse->touched, g_ptr_array_unref);
    patterns_clear(&reuse->declared_writes);
    g_free(reuse);
}

gboolean reuse_covers_all(const Reuse *reuse)
{
    if (reuse == NULL || (reuse->plan->must_build && command_is_set(&reuse->settings->build.run)))
        return FALSE;
    for (guint i = 0; i < reuse->count; i++) {
        const PlannedSuite *planned = reuse->candidates[i].planned;
        if (planned->reused == NULL && !suite_lacks_variables(planned->suite))
            return FALSE;
    }
    return reuse->count > 0;
}

/* Spoils each suite whose files were touched since the inventory, or whose tools are no longer as
 * its terms say. Returns a file that did that, or NULL. */
static const char *find_spoiled(Reuse *reuse)
{
    g_clear_pointer(&reuse->touched, g_ptr_array_unref);
    reuse->touched = inventory_touched(reuse->inventory, &reuse->declared_writes, NULL);
    const GPtrArray *touched = reuse->touched;
    g_autofree Impact *impacts =
        touched && touched->len > 0 ? terms_weigh(reuse, touched, NULL) : NULL;
    g_autofree guint64 *untouched = terms_of_impacts(reuse, NULL);
    g_autofree guint64 *digests = terms_of_impacts(reuse, impacts);
    g_autofree guint64 *tools = terms_of_tools(reuse);
    const char *cause = NULL;
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        one->is_spoiled =
            touched == NULL || digests[i] != untouched[i] || tools[i] != one->terms.tools;
        if (cause == NULL && impacts != NULL)
            cause = impacts[one->reach].first;
    }
    return cause;
}

gboolean reuse_review(Reuse *reuse)
{
    if (reuse == NULL || reuse->inventory == NULL)
        return FALSE;
    /* This also learns which of the build's new files git ignores. */
    find_spoiled(reuse);
    /* On a fresh checkout the build makes everything anew, so there the diff alone decides. */
    if (!reuse->request.only_changed || reuse->request.base != NULL)
        return FALSE;
    gboolean differs = FALSE;
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        differs |= one->is_spoiled && one->why == NULL;
        if (one->is_spoiled)
            candidate_must_run(one, "the build changed what it depends on");
    }
    choosing_mark_plan(reuse);
    return differs;
}

void reuse_begin_suites(Reuse *reuse)
{
    if (reuse == NULL || reuse->inventory == NULL || reuse->has_begun)
        return;
    reuse->has_begun = TRUE;
    g_autofree guint64 *tools = terms_of_tools(reuse);
    for (guint i = 0; i < reuse->count; i++) {
        if (reuse->candidates[i].planned->reused == NULL)
            reuse->candidates[i].terms.tools = tools[i];
    }
}

void reuse_end_suites(Reuse *reuse, RunResult *result)
{
    if (reuse == NULL || reuse->inventory == NULL || reuse_covers_all(reuse))
        return;
    const char *cause = find_spoiled(reuse);
    if (cause == NULL || !reuse->request.only_changed)
        return;
    g_autofree char *path = choosing_show_path(reuse, cause);
    g_ptr_array_add(result->notes,
                    g_strdup_printf("%s changed during the run, so what depends on it will run "
                                    "again; if tests only write it, list it under `not-inputs`",
                                    path));
}

/* A finding of the whole run may be any suite's doing. Floors are judged anew each time. */
static gboolean casts_doubt(const RunResult *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity >= SEVERITY_UNTRUSTED && finding->code != FINDING_TOO_FEW_TESTS &&
            finding->code != FINDING_NO_TESTS && finding->code != FINDING_TESTS_VANISHED)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_clean(const SuiteResult *suite)
{
    return verdict_stands(suite->verdict) && suite->counts.failed == 0 &&
           suite->quarantined_passed + suite->quarantined_failed == 0 && suite->counts.flaky == 0 &&
           !findings_contain(suite->findings, FINDING_FLAKY);
}

static void note_outcome(Reuse *reuse, const Candidate *one, const SuiteResult *suite,
                         gboolean is_doubted, GHashTable *news)
{
    PassTerms terms = one->terms;
    gboolean has_run = suite->slot != 0 && !suite->left_out;
    gboolean is_known = reuse->inventory != NULL && !suite->partial && !reuse->options->no_build;
    if (suite->reused) {
        if (is_known && !is_doubted && !one->is_spoiled && one->pass != NULL)
            passes_set(news, one->key, &terms, g_bytes_ref(one->pass->cases));
    } else if (suite->verdict == VERDICT_INTERRUPTED || suite->left_out) {
        return;
    } else if (!is_clean(suite) || (has_run && is_doubted)) {
        passes_set(news, one->key, &(PassTerms){PASS_FAILED, terms.day}, NULL);
    } else if (has_run && is_known) {
        const Reach *reach = reuse->reaches->pdata[one->reach];
        if (one->is_spoiled || reach->stray != NULL)
            passes_set(news, one->key, &(PassTerms){PASS_OUTDATED, terms.day}, NULL);
        else
            passes_set(news, one->key, &terms, passes_pack_cases(suite->report));
    }
}

void reuse_record(Reuse *reuse, const RunResult *result)
{
    if (reuse == NULL)
        return;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < result->suites->len; i++)
        g_hash_table_insert(by_id, ((SuiteResult *)result->suites->pdata[i])->id,
                            result->suites->pdata[i]);
    gboolean is_doubted = casts_doubt(result);
    g_autoptr(GHashTable) news = passes_new();
    for (guint i = 0; i < reuse->count; i++) {
        const Candidate *one = &reuse->candidates[i];
        const SuiteResult *suite = g_hash_table_lookup(by_id, one->planned->suite->id);
        if (suite != NULL)
            note_outcome(reuse, one, suite, is_doubted, news);
    }
    if (g_hash_table_size(news) > 0)
        passes_update(reuse->settings->root, news);
}

Inventory *reuse_inventory(const Reuse *reuse)
{
    return reuse->inventory;
}

const Patterns *reuse_declared_writes(const Reuse *reuse)
{
    return &reuse->declared_writes;
}

const GPtrArray *reuse_touched(const Reuse *reuse)
{
    return reuse->touched;
}
