#include "shards/receipt.h"

#include "base/out_file.h"
#include "changes/digest.h"
#include "os/disk.h"
#include "store/bundle.h"
#include "workspace/entry.h"

enum {
    RECEIPT_SCHEMA = 1
};

/* All that `merge` draws a verdict from. The first is there from the start. */
static const char *const sealed_files[] = {BUNDLE_PLAN, BUNDLE_EVENTS, BUNDLE_COVERAGE "/lcov.info",
                                           SHARD_UNLOADED};

/* Of the bytes alone: an upload may change the mode. NULL if it cannot be read. */
static char *digest_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    OsFile file;
    OsFileInfo info;
    if (os_file_open(path, &file, &info) != 0)
        return NULL;
    Digest digest;
    int failure = entry_read_range(file, 0, info.size, &digest, NULL, NULL);
    (void)os_file_close(file, false);
    return failure == 0 ? digest_format(digest.low) : NULL;
}

gboolean receipt_write(const Receipt *receipt, const char *folder, gboolean seals, GError **error)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_RECEIPT, NULL);
    OutFile *file = out_file_replace(path);
    JsonWriter json = {.out = file->text, .line_depth = 2};
    json_open_object(&json, NULL);
    json_put_int(&json, "schema", RECEIPT_SCHEMA);
    json_put_int(&json, "shard", receipt->shard.number);
    json_put_int(&json, "shard_count", receipt->shard.count);
    json_put_text(&json, "root", receipt->root);
    json_open_object(&json, "digests");
    for (gsize i = 0; i < (seals ? G_N_ELEMENTS(sealed_files) : 1); i++) {
        g_autofree char *digest = digest_of(folder, sealed_files[i]);
        json_put_optional_text(&json, sealed_files[i], digest);
    }
    json_close(&json);
    tree_state_put(&json, receipt->tree);
    json_close(&json);
    return out_file_close(file, error);
}

Receipt *receipt_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, BUNDLE_RECEIPT, NULL);
    g_autoptr(Json) json = json_read_file(path, NULL);
    const Json *digests = json_member(json, "digests");
    gint64 number = json_integer(json, "shard", 0);
    gint64 count = json_integer(json, "shard_count", 0);
    if (json_integer(json, "schema", 0) != RECEIPT_SCHEMA || number < 1 || number > count ||
        count > MOST_SHARDS || json_text(digests, BUNDLE_PLAN) == NULL ||
        json_text(json, "root") == NULL)
        return NULL;
    Receipt *receipt = g_new0(Receipt, 1);
    receipt->shard = (Shard){(guint)number, (guint)count};
    receipt->root = g_strdup(json_text(json, "root"));
    receipt->tree = tree_state_from_json(json);
    receipt->plan_digest = g_strdup(json_text(digests, BUNDLE_PLAN));
    receipt->is_sealed = json_text(digests, BUNDLE_EVENTS) != NULL;
    gsize checked = receipt->is_sealed ? G_N_ELEMENTS(sealed_files) : 1;
    for (gsize i = 0; i < checked && receipt->damaged == NULL; i++) {
        g_autofree char *digest = digest_of(folder, sealed_files[i]);
        if (g_strcmp0(digest, json_text(digests, sealed_files[i])) != 0)
            receipt->damaged = sealed_files[i];
    }
    return receipt;
}

void receipt_free(Receipt *receipt)
{
    if (receipt == NULL)
        return;
    g_free(receipt->root);
    tree_state_free(receipt->tree);
    g_free(receipt->plan_digest);
    g_free(receipt);
}
