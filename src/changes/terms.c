#include "changes/terms.h"

#include "changes/digest.h"
#include "changes/surroundings.h"
#include "tree/find.h"

const Reach *terms_reach(Reuse *reuse, guint place)
{
    if (reuse->reaches->pdata[place] == NULL)
        reuse->reaches->pdata[place] =
            reach_new(reuse->suites->pdata[place], reuse->settings, reuse->inventory);
    return reuse->reaches->pdata[place];
}

Impact *terms_weigh(Reuse *reuse, const GPtrArray *paths, const Stamp *contents)
{
    for (guint i = 0; i < reuse->reaches->len; i++)
        reach_complete((Reach *)terms_reach(reuse, i), reuse->inventory);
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

guint64 *terms_of_tools(Reuse *reuse)
{
    g_autoptr(Toolbox) toolbox = toolbox_new(reuse->inventory);
    guint64 *digests = g_new0(guint64, reuse->count + 1);
    for (guint i = 0; i < reuse->count; i++)
        digests[i] = toolbox_digest(toolbox, terms_reach(reuse, reuse->candidates[i].reach));
    return with_needs(reuse, digests);
}

guint64 *terms_of_impacts(Reuse *reuse, const Impact *impacts)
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
    g_autofree Impact *impacts = terms_weigh(reuse, paths, stamp);
    g_autofree guint64 *digests = terms_of_impacts(reuse, impacts);
    for (guint i = 0; i < reuse->count; i++)
        reuse->candidates[i].terms.inputs = digests[i];
}

static guint64 digest_settings(const Reuse *reuse)
{
    const RunOptions *options = reuse->options;
    const Settings *settings = reuse->settings;
    const gint64 choices[] = {options->timeout_us, options->workspace, options->attach,
                              options->coverage};
    guint64 digest = XXH3_64bits_withSeed(choices, sizeof choices, digest_text(0, PROCTOR_VERSION));
    if (settings->file != NULL)
        digest = digest_number(digest, file_set_digest(settings->root, settings->file));
    return digest_text(digest, settings->root);
}

void terms_describe(Reuse *reuse)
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
