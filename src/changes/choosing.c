#include "changes/choosing.h"

#include "changes/branch_diff.h"
#include "changes/terms.h"
#include "os/disk.h"
#include "workspace/paths.h"

void candidate_must_run(Candidate *one, const char *format, ...)
{
    if (one->why != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    one->why = g_strconcat("ran because ", reason, NULL);
}

char *choosing_show_path(const Reuse *reuse, const char *path)
{
    const Bounds *bounds = reuse->inventory->bounds;
    g_autofree char *absolute = g_canonicalize_filename(path, bounds->top);
    return path_display(path_seen_from(bounds->root, absolute));
}

static void blame_file(const Reuse *reuse, Candidate *one, const Impact *impact)
{
    if (impact->first == NULL)
        return;
    g_autofree char *path = choosing_show_path(reuse, impact->first);
    const Reach *reach = reuse->reaches->pdata[one->reach];
    candidate_must_run(one, "%s changed%s", path,
                       impact->is_unclaimed   ? ", which no suite claims"
                       : reach->is_everything ? ", and it has no `inputs`"
                                              : "");
}

static void compare_with_pass(Reuse *reuse, Candidate *one, const Impact *news)
{
    const PassTerms *was = one->pass != NULL ? &one->pass->terms : NULL;
    const Reach *reach = terms_reach(reuse, one->reach);
    if (reuse->options->no_build)
        candidate_must_run(one, "--no-build leaves it open what was built");
    else if (reach->stray != NULL)
        candidate_must_run(one, "it is built from %s, which only `inputs` can cover", reach->stray);
    else if (was == NULL)
        candidate_must_run(one, "no pass of it is on record");
    else if (was->state == PASS_FAILED)
        candidate_must_run(one, "its latest run was no clean pass");
    else if (was->state != PASS_STANDS)
        candidate_must_run(one, "what it depends on changed during its latest run");
    else if (was->settings != one->terms.settings)
        candidate_must_run(one, "the configuration or the options changed");
    else if (was->environment != one->terms.environment)
        candidate_must_run(one, "the environment changed");
    else if (was->inputs != one->terms.inputs && news != NULL &&
             was->tree == reuse->inventory->earlier_identity)
        blame_file(reuse, one, &news[one->reach]);
    if (was != NULL && was->inputs != one->terms.inputs)
        candidate_must_run(one, "its inputs changed%s",
                           one->planned->needs != NULL ? ", or those of a suite that it needs"
                                                       : "");
    if (was != NULL && was->tools != one->terms.tools)
        candidate_must_run(one, "a tool changed, or an ignored file that it names");
}

static void choose_by_passes(Reuse *reuse)
{
    const GPtrArray *changed = reuse->inventory->news;
    g_autofree Impact *news =
        changed != NULL && reuse->request.explains ? terms_weigh(reuse, changed, NULL) : NULL;
    g_autofree guint64 *tools = terms_of_tools(reuse);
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
    g_autofree char *shown = sweeping != NULL ? choosing_show_path(reuse, sweeping) : NULL;
    g_autofree Impact *impacts = terms_weigh(reuse, paths, NULL);
    g_autofree guint64 *tools = terms_of_tools(reuse);
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        const Reach *reach = terms_reach(reuse, one->reach);
        one->terms.tools = tools[i];
        if (shown != NULL)
            candidate_must_run(one, "%s changed", shown);
        blame_file(reuse, one, &impacts[one->reach]);
        if (reach->stray != NULL || reach->unseen->len > 0)
            candidate_must_run(one, "it has inputs that no diff shows");
        if (one->pass != NULL && one->pass->terms.state == PASS_FAILED)
            candidate_must_run(one, "its latest run was no clean pass");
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
                candidate_must_run(to, downward ? "'%s' needs it" : "it needs '%s'",
                                   from->planned->suite->id);
                has_spread = TRUE;
            }
        }
    }
}

void choosing_mark_plan(Reuse *reuse)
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

gboolean choosing_decide(Reuse *reuse, GError **error)
{
    if (reuse->request.base == NULL)
        choose_by_passes(reuse);
    else if (!choose_by_diff(reuse, error))
        return FALSE;
    spread(reuse, FALSE);
    for (guint i = 0; i < reuse->count; i++) {
        Candidate *one = &reuse->candidates[i];
        if (is_narrowed(one->planned) || (reuse->plan->filtered && reuse->request.base == NULL))
            candidate_must_run(one, "only some tests are asked for");
        if (one->planned->division != NULL && reuse->request.base == NULL)
            candidate_must_run(one, "it is divided among the shards");
        if (reuse->options->repeat > 1 || reuse->options->shuffle_seed != 0)
            candidate_must_run(one, "--repeat and --shuffle ask for a new run");
        if (reuse->options->coverage)
            candidate_must_run(one, "--coverage asks for a new run");
        if (one->planned->suite->origin == SUITE_EMPTY_EACH)
            candidate_must_run(one, "its `each` matches nothing");
    }
    choosing_mark_plan(reuse);
    if (reuse->options->shuffle_seed == 0)
        g_array_sort_with_data(reuse->plan->order, failures_first, reuse->candidates);
    return TRUE;
}
