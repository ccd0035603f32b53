#include "shards/roll_call.h"

#include "base/parallel.h"
#include "store/bundle.h"
#include "verdict/wording.h"
#include "workspace/paths.h"

#include <string.h>

static const char RUN_AGAIN[] = "run that shard again, and merge its new bundle with the others";

static ShardBundle *bundle_at(const RollCall *call, guint index)
{
    return &g_array_index(call->bundles, ShardBundle, index);
}

static void shard_bundle_clear(gpointer data)
{
    ShardBundle *bundle = data;
    g_free(bundle->folder);
    g_free(bundle->shown);
    receipt_free(bundle->receipt);
    stored_run_free(bundle->stored);
}

static void open_bundle(guint index, gpointer call)
{
    ShardBundle *bundle = bundle_at(call, index);
    const Receipt *receipt = bundle->receipt = receipt_read(bundle->folder);
    g_autofree char *events = g_build_filename(bundle->folder, BUNDLE_EVENTS, NULL);
    bundle->stored =
        receipt != NULL && event_log_is_at(events) ? event_log_read(events, NULL) : NULL;
    bundle->is_whole = bundle->stored != NULL && bundle->stored->finished &&
                       bundle->stored->run->signal == 0 && receipt->is_sealed &&
                       receipt->damaged == NULL;
}

static guint number_of(const ShardBundle *bundle)
{
    return bundle->receipt != NULL ? bundle->receipt->shard.number : 0;
}

static gboolean has_failed(const ShardBundle *bundle)
{
    return bundle->stored != NULL && bundle->stored->run->verdict == VERDICT_FAILED;
}

/* The order of the arguments must not matter. Of two runs of one shard, a failure comes first. */
static int compare_bundles(gconstpointer a, gconstpointer b)
{
    const ShardBundle *left = a;
    const ShardBundle *right = b;
    if (number_of(left) != number_of(right))
        return number_of(left) < number_of(right) ? -1 : 1;
    if (has_failed(left) != has_failed(right))
        return has_failed(right) - has_failed(left);
    if (left->is_whole != right->is_whole)
        return right->is_whole - left->is_whole;
    return strcmp(left->folder, right->folder);
}

/* NULL if it has none that can be trusted. */
static const char *plan_of(const ShardBundle *bundle)
{
    const Receipt *receipt = bundle->receipt;
    return receipt != NULL && g_strcmp0(receipt->damaged, BUNDLE_PLAN) != 0 ? receipt->plan_digest
                                                                            : NULL;
}

static const char *tree_of(const ShardBundle *bundle)
{
    const char *tree = bundle->receipt->tree->tree;
    return tree != NULL ? tree : "";
}

/* The first of `bundles` with the key that most have. One with a NULL key is never chosen. */
static const ShardBundle *find_usual(const GPtrArray *bundles,
                                     const char *(*key_of)(const ShardBundle *))
{
    const ShardBundle *usual = NULL;
    guint most = 0;
    for (guint i = 0; i < bundles->len && most <= bundles->len / 2; i++) {
        const char *key = key_of(bundles->pdata[i]);
        guint votes = 0;
        for (guint n = i; key != NULL && n < bundles->len; n++)
            votes += g_strcmp0(key, key_of(bundles->pdata[n])) == 0;
        if (votes > most) {
            most = votes;
            usual = bundles->pdata[i];
        }
    }
    return usual;
}

G_GNUC_PRINTF(4, 5)
static void blame(GPtrArray *findings, const ShardBundle *bundle, const char *hint,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    findings_add(findings, FINDING_SHARD_MISMATCH, hint, "shard %u/%u (%s) %s", number_of(bundle),
                 bundle->receipt->shard.count, bundle->shown, fault);
}

static void report_stranger(GPtrArray *findings, const ShardBundle *bundle)
{
    g_autofree char *plan = g_build_filename(bundle->folder, BUNDLE_PLAN, NULL);
    g_autofree char *receipt = g_build_filename(bundle->folder, BUNDLE_RECEIPT, NULL);
    if (path_is_taken(plan) || path_is_taken(receipt))
        findings_add(findings, FINDING_SHARD_MISMATCH, RUN_AGAIN,
                     "%s is damaged: its " BUNDLE_RECEIPT " cannot be read", bundle->shown);
    else
        findings_add(findings, FINDING_SHARD_MISMATCH, "leave it out, or run it with --shard I/N",
                     "%s is not the bundle of a shard", bundle->shown);
}

static void report_unwhole(GPtrArray *findings, const ShardBundle *bundle)
{
    const StoredRun *stored = bundle->stored;
    if (bundle->receipt->damaged != NULL)
        blame(findings, bundle, "fetch the bundle again, into a folder of its own",
              "is damaged: %s is not as the shard wrote it", bundle->receipt->damaged);
    else if (stored != NULL && stored->run->signal != 0)
        blame(findings, bundle, RUN_AGAIN, "was interrupted by %s",
              os_signal_name(stored->run->signal));
    else if (bundle_has_keeper(bundle->folder))
        blame(findings, bundle, "wait for it, and merge again", "is still running");
    else
        blame(findings, bundle, RUN_AGAIN, "never finished: it was killed, or its disk was full");
}

static void report_foreign(GPtrArray *findings, const ShardBundle *bundle, const ShardBundle *usual)
{
    g_autofree char *own = g_build_filename(bundle->folder, BUNDLE_PLAN, NULL);
    g_autofree char *other = g_build_filename(usual->folder, BUNDLE_PLAN, NULL);
    g_autofree char *difference = manifest_difference(own, other);
    blame(findings, bundle, "run every shard from the same commit, with the same command line",
          "had another plan than shard %u/%u: %s", number_of(usual), usual->receipt->shard.count,
          difference);
}

static void seat(RollCall *call, const ShardBundle *bundle, const ShardBundle *usual,
                 GPtrArray *findings)
{
    guint number = number_of(bundle);
    if (usual == NULL || !g_str_equal(bundle->receipt->plan_digest, plan_of(usual))) {
        if (usual != NULL && plan_of(bundle) != NULL)
            report_foreign(findings, bundle, usual);
        else
            report_unwhole(findings, bundle);
    } else if (bundle->receipt->shard.count != call->manifest->shard_count) {
        blame(findings, bundle, "merge with the release of proctor that ran the shards",
              "has a plan that cannot be read");
    } else if (call->shards[number] != NULL) {
        blame(findings, bundle, "give each shard's bundle once", "repeats %s",
              call->shards[number]->shown);
    } else {
        call->shards[number] = bundle->stored != NULL ? bundle : NULL;
        if (!bundle->is_whole)
            report_unwhole(findings, bundle);
    }
}

static char *list_suites_of(const Manifest *manifest, const gboolean *is_missing)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < manifest->allotments->len; i++) {
        const GArray *shards = g_array_index(manifest->allotments, Allotment, i).shards;
        gboolean is_lost = FALSE;
        for (guint n = 0; n < shards->len; n++)
            is_lost |= is_missing[g_array_index(shards, guint, n)];
        if (is_lost)
            g_ptr_array_add(ids, plan_suite(manifest->plan, i)->suite->id);
    }
    return ids->len > 0 ? wording_list((const char *const *)ids->pdata, ids->len) : NULL;
}

static void report_missing(const RollCall *call, GPtrArray *findings)
{
    guint count = call->manifest->shard_count;
    g_autofree gboolean *is_missing = g_new0(gboolean, MOST_SHARDS + 1);
    for (guint number = 1; number <= count; number++)
        is_missing[number] = TRUE;
    for (guint i = 0; i < call->bundles->len; i++) {
        const Receipt *receipt = bundle_at(call, i)->receipt;
        if (receipt != NULL && receipt->shard.count == count)
            is_missing[receipt->shard.number] = FALSE;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint number = 1; number <= count; number++) {
        if (is_missing[number])
            g_ptr_array_add(names, g_strdup_printf("%u/%u", number, count));
    }
    if (names->len == 0)
        return;
    g_autofree char *shards = wording_list((const char *const *)names->pdata, names->len);
    g_autofree char *suites = list_suites_of(call->manifest, is_missing);
    findings_add(findings, FINDING_SHARD_MISMATCH,
                 "all shards must finish; in CI, upload their bundles even when a job fails",
                 "shard%s %s %s missing%s%s", wording_plural(names->len), shards,
                 names->len == 1 ? "is" : "are", suites != NULL ? ", with tests of " : "",
                 suites != NULL ? suites : "");
}

static void add_to_set(gpointer key, gpointer unused G_GNUC_UNUSED, gpointer set)
{
    g_hash_table_add(set, key);
}

static void compare_trees(const RollCall *call, GPtrArray *findings)
{
    g_autoptr(GPtrArray) seated = g_ptr_array_new();
    for (guint number = 1; number <= call->manifest->shard_count; number++) {
        if (call->shards[number] == NULL)
            continue;
        g_ptr_array_add(seated, (gpointer)call->shards[number]);
        g_hash_table_foreach(call->shards[number]->receipt->tree->written, add_to_set,
                             call->written);
    }
    const ShardBundle *usual = find_usual(seated, tree_of);
    for (guint i = 0; i < seated->len; i++) {
        const ShardBundle *bundle = seated->pdata[i];
        g_autofree char *difference =
            tree_state_difference(bundle->receipt->tree, usual->receipt->tree, call->written);
        if (difference != NULL)
            blame(findings, bundle,
                  "run every shard on the same files; list those that no test reads under "
                  "`not-inputs`",
                  "tested other files than shard %u/%u: %s", number_of(usual),
                  usual->receipt->shard.count, difference);
    }
}

RollCall *roll_call_take(const GPtrArray *folders, const char *root, GPtrArray *findings)
{
    RollCall *call = g_new0(RollCall, 1);
    call->written = g_hash_table_new(g_str_hash, g_str_equal);
    call->bundles = g_array_sized_new(FALSE, FALSE, sizeof(ShardBundle), folders->len);
    g_array_set_clear_func(call->bundles, shard_bundle_clear);
    for (guint i = 0; i < folders->len; i++) {
        ShardBundle bundle = {g_strdup(folders->pdata[i]),
                              path_display(path_seen_from(root, folders->pdata[i]))};
        g_array_append_val(call->bundles, bundle);
    }
    parallel_for(folders->len, 1, open_bundle, call);
    g_array_sort(call->bundles, compare_bundles);

    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < call->bundles->len; i++)
        g_ptr_array_add(all, bundle_at(call, i));
    const ShardBundle *usual = find_usual(all, plan_of);
    g_autofree char *plan =
        usual != NULL ? g_build_filename(usual->folder, BUNDLE_PLAN, NULL) : NULL;
    call->manifest = manifest_read(plan, root);
    call->shards = g_new0(const ShardBundle *, call->manifest->shard_count + 1);
    for (guint i = 0; i < all->len; i++) {
        if (bundle_at(call, i)->receipt == NULL)
            report_stranger(findings, bundle_at(call, i));
        else
            seat(call, bundle_at(call, i), usual, findings);
    }
    report_missing(call, findings);
    compare_trees(call, findings);
    return call;
}

void roll_call_free(RollCall *call)
{
    if (call == NULL)
        return;
    manifest_free(call->manifest);
    g_array_unref(call->bundles);
    g_hash_table_unref(call->written);
    g_free(call->shards);
    g_free(call);
}
