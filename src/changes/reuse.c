#include "changes/reuse.h"

#include "base/diag.h"
#include "changes/branch_diff.h"
#include "changes/digest.h"
#include "changes/impact.h"
#include "changes/passes.h"
#include "changes/surroundings.h"
#include "model/placement.h"
#include "os/disk.h"
#include "store/run_record.h"
#include "tree/find.h"
#include "workspace/paths.h"

enum {
    /* An ordinary run looks at this many files, and at more if it is expected to take a while. */
    FREE_FILES = 200,
    FREE_FILES_PER_SUITE = 2,
    RUN_US_PER_FILE = 500,
};

typedef struct {
    PlannedSuite *planned;
    char *key;
    guint reach;      /* Its place in the settings' suites. */
    const Pass *pass; /* NULL, or from its latest run. */
    PassTerms terms;  /* As things stand. */
    char *why;        /* NULL while nothing makes it run. */
    SuiteResult *earlier;
    gboolean is_spoiled; /* What it depends on changed during the run. */
} Candidate;

struct Reuse {
    const Settings *settings;
    Plan *plan;
    const RunOptions *options;
    ReuseRequest request;
    Candidate *candidates; /* As in the plan. */
    guint count;

    Inventory *inventory;
    GPtrArray *suites;  /* Those of the settings, which may be replaced after the build. */
    GPtrArray *reaches; /* A Reach * for each of them, or NULL until it is needed. */
    GHashTable *passes;
    Patterns declared_writes;
    GPtrArray *touched;
    gboolean has_begun;
};

static const Reach *reach_at(Reuse *reuse, guint place)
{
    if (reuse->reaches->pdata[place] == NULL)
        reuse->reaches->pdata[place] =
            reach_new(reuse->suites->pdata[place], reuse->settings, reuse->inventory);
    return reuse->reaches->pdata[place];
}

static Impact *weigh(Reuse *reuse, const GPtrArray *paths, const Stamp *contents)
{
    for (guint i = 0; i < reuse->reaches->len; i++)
        reach_complete((Reach *)reach_at(reuse, i), reuse->inventory);
    return impact_weigh(reuse->reaches, paths, contents, reuse->inventory,
                        reuse->settings->not_inputs);
}

/* A suite depends on all that the suites it needs depend on. */
static guint64 fold_needs(const Reuse *reuse, guint place, guint64 *digests, gboolean *is_folded)
{
    const GArray *needs = reuse->candidates[place].planned->needs;
    for (guint i = 0; !is_folded[place] && needs != NULL && i < needs->len; i++)
        digests[place] +=
            digest_number(0, fold_needs(reuse, g_array_index(needs, guint, i), digests, is_folded));
    is_folded[place] = TRUE;
    return digests[place];
}

static guint64 *with_needs(const Reuse *reuse, guint64 *digests)
{
    g_autofree gboolean *is_folded = g_new0(gboolean, reuse->count + 1);
    for (guint i = 0; i < reuse->count; i++)
        fold_needs(reuse, i, digests, is_folded);
    return digests;
}

static guint64 *digest_tools(Reuse *reuse)
{
    g_autoptr(Toolbox) toolbox = toolbox_new(reuse->inventory);
    guint64 *digests = g_new0(guint64, reuse->count + 1);
    for (guint i = 0; i < reuse->count; i++)
        digests[i] = toolbox_digest(toolbox, reach_at(reuse, reuse->candidates[i].reach));
    return with_needs(reuse, digests);
}

static guint64 *digest_impacts(Reuse *reuse, const Impact *impacts)
{
    guint64 *digests = g_new0(guint64, reuse->count + 1);
    for (guint i = 0; i < reuse->count; i++)
        digests[i] = impacts != NULL ? impacts[reuse->candidates[i].reach].digest : 0;
    return with_needs(reuse, digests);
}

/* If every pass was on this very tree, and with these settings, no file's digest is needed. */
static void find_inputs(Reuse *reuse)
{
    gboolean is_same_tree = reuse->passes != NULL;
    for (guint i = 0; is_same_tree && i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        if (suite_lacks_variables(one->planned->suite))
            continue;
        is_same_tree = one->pass != NULL && one->pass->terms.state == PASS_STANDS &&
                       one->pass->terms.tree == one->terms.tree &&
                       one->pass->terms.settings == one->terms.settings &&
                       one->pass->terms.environment == one->terms.environment;
        one->terms.inputs = is_same_tree ? one->pass->terms.inputs : 0;
    }
    if (is_same_tree)
        return;
    const Stamp *stamp = inventory_stamp(reuse->inventory);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const GArray *files = reuse->inventory->set->files;
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(paths, (gpointer)g_array_index(files, SetFile, i).path);
    tree_sort_paths(paths);
    g_autofree Impact *impacts = weigh(reuse, paths, stamp);
    g_autofree guint64 *digests = digest_impacts(reuse, impacts);
    for (guint i = 0; i < reuse->count; i++)
        reuse->candidates[i].terms.inputs = digests[i];
}

static guint64 digest_settings(const Reuse *reuse)
{
    const RunOptions *options = reuse->options;
    const Settings *settings = reuse->settings;
    const gint64 choices[] = {options->timeout_us, options->workspace, options->attach};
    guint64 digest = XXH3_64bits_withSeed(choices, sizeof choices, digest_text(0, PROCTOR_VERSION));
    if (settings->file != NULL)
        digest = digest_number(digest, file_set_digest(settings->root, settings->file));
    return digest_text(digest, settings->root);
}

static void describe_terms(Reuse *reuse)
{
    guint64 settings = digest_settings(reuse);
    guint64 environment = surroundings_of_environment();
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        const Suite *suite = one->planned->suite;
        const char *const texts[] = {suite->path, suite->cwd, suite->runner, suite->typed};
        one->terms.settings = settings;
        for (gsize n = 0; n < G_N_ELEMENTS(texts); n++)
            one->terms.settings = digest_text(one->terms.settings, texts[n]);
        one->terms.environment = environment;
        one->terms.tree = reuse->inventory->identity;
        one->pass = g_hash_table_lookup(reuse->passes, one->key);
    }
    find_inputs(reuse);
}

G_GNUC_PRINTF(2, 3) static void must_run(Candidate *one, const char *format, ...)
{
    if (one->why != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    one->why = g_strconcat("ran because ", reason, NULL);
}

static char *show_path(const Reuse *reuse, const char *path)
{
    const Bounds *bounds = reuse->inventory->bounds;
    g_autofree char *absolute = g_canonicalize_filename(path, bounds->top);
    return path_display(path_seen_from(bounds->root, absolute));
}

static void blame_file(const Reuse *reuse, Candidate *one, const Impact *impact)
{
    if (impact->first == NULL)
        return;
    g_autofree char *path = show_path(reuse, impact->first);
    const Reach *reach = reuse->reaches->pdata[one->reach];
    must_run(one, "%s changed%s", path,
             impact->is_unclaimed   ? ", which no suite claims"
             : reach->is_everything ? ", and it has no `inputs`"
                                    : "");
}

static void compare_with_pass(Reuse *reuse, Candidate *one, const Impact *news)
{
    const PassTerms *was = one->pass != NULL ? &one->pass->terms : NULL;
    const Reach *reach = reach_at(reuse, one->reach);
    if (reuse->options->no_build)
        must_run(one, "--no-build leaves it open what was built");
    else if (reach->stray != NULL)
        must_run(one, "it is built from %s, which only `inputs` can cover", reach->stray);
    else if (was == NULL)
        must_run(one, "no pass of it is on record");
    else if (was->state == PASS_FAILED)
        must_run(one, "its latest run was no clean pass");
    else if (was->state != PASS_STANDS)
        must_run(one, "what it depends on changed during its latest run");
    else if (was->settings != one->terms.settings)
        must_run(one, "the configuration or the options changed");
    else if (was->environment != one->terms.environment)
        must_run(one, "the environment changed");
    else if (was->inputs != one->terms.inputs && news != NULL &&
             was->tree == reuse->inventory->earlier_identity)
        blame_file(reuse, one, &news[one->reach]);
    if (was != NULL && was->inputs != one->terms.inputs)
        must_run(one, "its inputs changed%s",
                 one->planned->needs != NULL ? ", or those of a suite that it needs" : "");
    if (was != NULL && was->tools != one->terms.tools)
        must_run(one, "a tool changed, or an ignored file that it names");
}

static void choose_by_passes(Reuse *reuse)
{
    const GPtrArray *changed = reuse->inventory->news;
    g_autofree Impact *news =
        changed != NULL && reuse->request.explains ? weigh(reuse, changed, NULL) : NULL;
    g_autofree guint64 *tools = digest_tools(reuse);
    gboolean has_built = FALSE;
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        one->terms.tools = tools[i];
        compare_with_pass(reuse, one, news);
        has_built |= one->why == NULL && one->pass->terms.tree == one->terms.tree;
    }
    reuse->plan->must_build = !has_built;
}

/* A submodule or a linked folder is one path in the diff, and may hide any change below it. */
static const char *find_sweeping_change(const Reuse *reuse, const GPtrArray *paths)
{
    g_autofree char *file = reuse->settings->file ? path_resolve(reuse->settings->file) : NULL;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = path_join(reuse->inventory->bounds->top, paths->pdata[i]);
        if (g_strcmp0(path, file) == 0 || g_file_test(path, G_FILE_TEST_IS_DIR))
            return paths->pdata[i];
    }
    return NULL;
}

static gboolean choose_by_diff(Reuse *reuse, GError **error)
{
    const Inventory *inventory = reuse->inventory;
    g_autoptr(GPtrArray) all = branch_diff(inventory->bounds->top, reuse->request.base, error);
    if (all == NULL)
        return FALSE;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        g_autofree char *path = path_join(inventory->bounds->top, all->pdata[i]);
        OsFileInfo info;
        if (!inventory_omits(inventory, all->pdata[i]) &&
            (os_file_info(path, false, &info) != 0 || !os_file_is_own_output(&info)))
            g_ptr_array_add(paths, all->pdata[i]);
    }
    const char *sweeping = find_sweeping_change(reuse, paths);
    g_autofree char *shown = sweeping != NULL ? show_path(reuse, sweeping) : NULL;
    g_autofree Impact *impacts = weigh(reuse, paths, NULL);
    g_autofree guint64 *tools = digest_tools(reuse);
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        const Reach *reach = reach_at(reuse, one->reach);
        one->terms.tools = tools[i];
        if (shown != NULL)
            must_run(one, "%s changed", shown);
        blame_file(reuse, one, &impacts[one->reach]);
        if (reach->stray != NULL || reach->unseen->len > 0)
            must_run(one, "it has inputs that no diff shows");
        if (one->pass != NULL && one->pass->terms.state == PASS_FAILED)
            must_run(one, "its latest run was no clean pass");
    }
    reuse->plan->must_build = paths->len > 0;
    return TRUE;
}

static gboolean is_narrowed(const PlannedSuite *planned)
{
    return planned->filter != NULL || planned->paths != NULL || planned->names != NULL ||
           (planned->runner_args != NULL && planned->runner_args[0] != NULL);
}

/* Downward, to what a running suite needs; or upward, to what needs it. */
static void spread(Reuse *reuse, gboolean downward)
{
    for (gboolean has_spread = TRUE; has_spread;) {
        has_spread = FALSE;
        for (guint i = 0; i < reuse->count; i++) {
            Candidate *needy = &reuse->candidates[i];
            const GArray *needs = needy->planned->needs;
            for (guint n = 0; needs != NULL && n < needs->len; n++) {
                Candidate *needed = &reuse->candidates[g_array_index(needs, guint, n)];
                const Candidate *from = downward ? needy : needed;
                Candidate *to = downward ? needed : needy;
                if (from->why == NULL || to->why != NULL ||
                    suite_lacks_variables(from->planned->suite))
                    continue;
                must_run(to, downward ? "'%s' needs it" : "it needs '%s'",
                         from->planned->suite->id);
                has_spread = TRUE;
            }
        }
    }
}

static void mark_plan(Reuse *reuse)
{
    spread(reuse, TRUE);
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        if (one->why == NULL && one->earlier == NULL) {
            one->earlier = suite_result_new(one->planned->suite->id);
            one->earlier->partial = reuse->request.base != NULL;
            if (!one->earlier->partial)
                passes_unpack_cases(one->pass->cases, one->earlier->report);
        }
        one->planned->reused = one->why == NULL ? one->earlier : NULL;
        one->planned->why = reuse->request.explains ? one->why : NULL;
    }
}

static gboolean has_failed(const Candidate *one)
{
    return one->pass != NULL && one->pass->terms.state == PASS_FAILED;
}

static int failures_first(gconstpointer a, gconstpointer b, gpointer candidates)
{
    return has_failed((Candidate *)candidates + *(const guint *)b) -
           has_failed((Candidate *)candidates + *(const guint *)a);
}

static gboolean choose(Reuse *reuse, GError **error)
{
    if (reuse->request.base == NULL)
        choose_by_passes(reuse);
    else if (!choose_by_diff(reuse, error))
        return FALSE;
    spread(reuse, FALSE);
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        if (is_narrowed(one->planned) || (reuse->plan->filtered && reuse->request.base == NULL))
            must_run(one, "only some tests are asked for");
        if (reuse->options->repeat > 1 || reuse->options->shuffle_seed != 0)
            must_run(one, "--repeat and --shuffle ask for a new run");
        if (one->planned->suite->origin == SUITE_EMPTY_EACH)
            must_run(one, "its `each` matches nothing");
    }
    mark_plan(reuse);
    if (reuse->options->shuffle_seed == 0)
        g_array_sort_with_data(reuse->plan->order, failures_first, reuse->candidates);
    return TRUE;
}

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

Reuse *reuse_new(const Settings *settings, Plan *plan, const RunOptions *options,
                 const ReuseRequest *request, GError **error)
{
    g_autoptr(Reuse) reuse = g_new0(Reuse, 1);
    *reuse = (Reuse){settings, plan, options, *request, .suites = settings->suites};
    reuse->reaches = g_ptr_array_new_with_free_func((GDestroyNotify)reach_free);
    g_ptr_array_set_size(reuse->reaches, (gint)settings->suites->len);
    list_candidates(reuse);
    g_autoptr(GError) failure = NULL;
    if (!take_inventory(reuse, &failure)) {
        if (request->only_changed && failure != NULL)
            g_ptr_array_add(settings->notes,
                            g_strconcat("--changed ran everything: ", failure->message, NULL));
        return g_steal_pointer(&reuse);
    }
    reuse->passes = passes_read(settings->root);
    declare_writes(reuse);
    describe_terms(reuse);
    if (request->only_changed && !choose(reuse, error))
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
    g_autofree Impact *impacts = touched && touched->len > 0 ? weigh(reuse, touched, NULL) : NULL;
    g_autofree guint64 *untouched = digest_impacts(reuse, NULL);
    g_autofree guint64 *digests = digest_impacts(reuse, impacts);
    g_autofree guint64 *tools = digest_tools(reuse);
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
            must_run(one, "the build changed what it depends on");
    }
    mark_plan(reuse);
    return differs;
}

void reuse_begin_suites(Reuse *reuse)
{
    if (reuse == NULL || reuse->inventory == NULL || reuse->has_begun)
        return;
    reuse->has_begun = TRUE;
    g_autofree guint64 *tools = digest_tools(reuse);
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
    g_autofree char *path = show_path(reuse, cause);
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
