#include "drivers/run_shard.h"

#include "base/out_file.h"
#include "shards/receipt.h"
#include "store/bundle.h"
#include "verdict/wording.h"

typedef struct {
    Timings *timings;
    Deal *deal;
    char *manifest;
} Dealt;

struct RunShard {
    Dealt dealt;
    Receipt *receipt;
    char *folder;
    char **outputs;
};

RunShard *run_shard_new(Shard number, ManifestSource source, Plan *plan, GError **error)
{
    Timings *timings = timings_read(source.settings->root, error);
    if (timings == NULL)
        return NULL;
    RunShard *shard = g_new0(RunShard, 1);
    Deal *deal = deal_new(plan, timings, number);
    source.deal = deal;
    shard->dealt = (Dealt){timings, deal, manifest_format(&source)};
    deal_narrow(deal, plan);
    g_autofree char *label = plan->label;
    plan->label = g_strdup_printf("shard-%u-of-%u-%s", number.number, number.count, label);
    return shard;
}

void run_shard_free(RunShard *shard)
{
    if (shard == NULL)
        return;
    deal_free(shard->dealt.deal);
    timings_free(shard->dealt.timings);
    g_free(shard->dealt.manifest);
    receipt_free(shard->receipt);
    g_free(shard->folder);
    g_strfreev(shard->outputs);
    g_free(shard);
}

gboolean run_shard_has_same_plan(const RunShard *one, const RunShard *other)
{
    return one == NULL || g_str_equal(one->dealt.manifest, other->dealt.manifest);
}

void run_shard_swap_deals(RunShard *one, RunShard *other)
{
    if (one == NULL)
        return;
    Dealt dealt = one->dealt;
    one->dealt = other->dealt;
    other->dealt = dealt;
}

static gboolean write_files(const RunShard *shard, gboolean seals, GError **error)
{
    g_autofree char *path = g_build_filename(shard->folder, BUNDLE_PLAN, NULL);
    OutFile *file = out_file_replace(path);
    g_string_append(file->text, shard->dealt.manifest);
    return out_file_close(file, error) &&
           receipt_write(shard->receipt, shard->folder, seals, error);
}

void run_shard_begin(RunShard *shard, const Settings *settings, const char *bundle_folder,
                     char **outputs)
{
    if (shard == NULL) {
        g_strfreev(outputs);
        return;
    }
    shard->folder = g_strdup(bundle_folder);
    shard->outputs = outputs;
    shard->receipt = g_new0(Receipt, 1);
    *shard->receipt = (Receipt){shard->dealt.deal->shard, g_strdup(settings->root),
                                tree_state_take(settings, outputs)};
    run_shard_follow(shard);
}

/* Only so that a shard that is killed can be told from one that is missing. */
void run_shard_follow(RunShard *shard)
{
    if (shard != NULL)
        (void)write_files(shard, FALSE, NULL);
}

void run_shard_end(RunShard *shard, const Settings *settings, RunResult *result)
{
    if (shard == NULL)
        return;
    tree_state_note_writes(shard->receipt->tree, settings, shard->outputs);
    const Deal *deal = shard->dealt.deal;
    g_ptr_array_add(result->notes,
                    g_strdup_printf(DIVISION_NOTE "%u of %u suite%s, as shard %u/%u; `proctor "
                                                  "merge` judges the whole run",
                                    result->suites->len, deal->count, wording_plural(deal->count),
                                    deal->shard.number, deal->shard.count));
    if (deal->untimed > 0 && deal->shard.count > 1)
        g_ptr_array_add(result->notes,
                        g_strdup_printf("%u suite%s no time on record; `proctor timings` writes "
                                        "the file that balances the shards",
                                        deal->untimed, deal->untimed == 1 ? " has" : "s have"));
}

gboolean run_shard_seal(RunShard *shard, GError **error)
{
    return shard == NULL || write_files(shard, TRUE, error);
}
