#include "workspace/pack.h"

#include "base/diag.h"
#include "base/parallel.h"
#include "os/disk.h"
#include "workspace/paths.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    BATCH_BYTES = 1 << 20,
    BATCH_FILES = 256,
    /* Less than this is quicker to copy again than to keep as a pack of its own. */
    WORTH_SHARING_BYTES = 256 << 10,
};

static char *pack_path(const char *folder, guint64 pack)
{
    return g_strdup_printf("%s/%" G_GINT64_MODIFIER "x.pack", folder, pack);
}

/* Points each entry that is untouched since `earlier` at the bytes stored then, and adds up how
 * much of each pack that uses. */
static void adopt_contents(const Entry *folder, const Entry *earlier, GHashTable *used)
{
    for (guint32 i = 0; earlier != NULL && i < folder->child_count; i++) {
        Entry *entry = &folder->children[i];
        const Entry *then = i < earlier->child_count ? &earlier->children[i] : NULL;
        if (then == NULL || then->info.inode != entry->info.inode)
            then = entry_child(earlier, entry->name);
        adopt_contents(entry, then, used);
        if (then == NULL || then->pack == 0 || then->flags & ENTRY_RECENT ||
            entry->flags & ENTRY_LEFT_ALONE || !file_info_same(&then->info, &entry->info))
            continue;
        entry->pack = then->pack;
        entry->offset = then->offset;
        entry->digest = then->digest;
        entry->flags |= ENTRY_DIGESTED;
        gint64 *bytes = g_hash_table_lookup(used, &then->pack);
        if (bytes == NULL)
            g_hash_table_insert(used, (gpointer)&then->pack, bytes = g_new0(gint64, 1));
        *bytes += entry->info.size;
    }
}

/* The set of packs, linked into `folder`, that are still mostly in use. */
static GHashTable *share_packs(const Survey *survey, const char *folder, const Survey *earlier,
                               const char *earlier_folder)
{
    GHashTable *used = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (guint i = 0; earlier != NULL && i < survey->areas->len; i++) {
        const Area *area = survey->areas->pdata[i];
        const Area *then = survey_find_area(earlier, area->path);
        adopt_contents(&area->root, then != NULL ? &then->root : NULL, used);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, used);
    for (gpointer pack = NULL, value = NULL; g_hash_table_iter_next(&each, &pack, &value);) {
        g_autofree char *from = pack_path(earlier_folder, *(guint64 *)pack);
        g_autofree char *to = pack_path(folder, *(guint64 *)pack);
        gint64 bytes = *(gint64 *)value;
        OsFileInfo info;
        if (bytes < WORTH_SHARING_BYTES || os_file_info(from, false, &info) != 0 ||
            info.size < bytes || info.size / 2 > bytes || os_file_add_name(from, to) != 0)
            g_hash_table_iter_remove(&each);
    }
    return used;
}

typedef struct {
    Entry *entry;
    const char *path;
    int code;
} Item;

typedef struct {
    GHashTable *shared;
    guint64 pack;
    OsFile file;
    gint64 end;
    gint64 total_bytes;
    GArray *items;       /* Item */
    GArray *batch_ends;  /* guint: positions in `items`. */
    gint64 batch_offset; /* Where the open batch starts. */
    GStringChunk *paths;
    gint write_code;
} Packer;

static guint batch_start(const Packer *packer, guint batch)
{
    return batch == 0 ? 0 : g_array_index(packer->batch_ends, guint, batch - 1);
}

static void end_batch(Packer *packer)
{
    g_array_append_val(packer->batch_ends, packer->items->len);
    packer->batch_offset = packer->end;
}

static void reserve_room(Entry *entry, const char *path, gpointer data)
{
    Packer *packer = data;
    if (entry_is_folder(entry))
        return;
    packer->total_bytes += entry->info.size;
    if (g_hash_table_contains(packer->shared, &entry->pack))
        return;
    entry->pack = packer->pack;
    entry->offset = packer->end;
    packer->end += entry->info.size;
    Item item = {entry, g_string_chunk_insert(packer->paths, path)};
    g_array_append_val(packer->items, item);
    if (packer->end - packer->batch_offset >= BATCH_BYTES ||
        packer->items->len - batch_start(packer, packer->batch_ends->len) >= BATCH_FILES)
        end_batch(packer);
}

typedef struct {
    Packer *packer;
    GString *pending;
    gint64 offset; /* Of `pending` in the pack. */
} Writer;

static int writer_flush(Writer *writer)
{
    Packer *packer = writer->packer;
    int code =
        os_file_write_at(packer->file, writer->pending->str, writer->pending->len, writer->offset);
    if (code != 0)
        g_atomic_int_set(&packer->write_code, code);
    writer->offset += (gint64)writer->pending->len;
    g_string_truncate(writer->pending, 0);
    return code;
}

static int writer_append(const char *bytes, gsize length, gpointer data)
{
    Writer *writer = data;
    g_string_append_len(writer->pending, bytes, (gssize)length);
    return writer->pending->len >= BATCH_BYTES ? writer_flush(writer) : 0;
}

static void copy_items(Packer *packer, guint start, guint end, gboolean as_they_are)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    Writer writer = {packer, pending};
    for (guint i = start; i < end && g_atomic_int_get(&packer->write_code) == 0; i++) {
        Item *item = &g_array_index(packer->items, Item, i);
        if (writer.offset + (gint64)pending->len != item->entry->offset) {
            writer_flush(&writer);
            writer.offset = item->entry->offset;
        }
        item->code = entry_read(item->entry, item->path, as_they_are, writer_append, &writer);
    }
    writer_flush(&writer);
}

static void copy_batch(guint batch, gpointer data)
{
    copy_items(data, batch_start(data, batch), batch_start(data, batch + 1), FALSE);
}

/* A file that changed after the survey saw it no longer fits its room, and goes at the end. */
static gboolean copy_stragglers(Packer *packer, GError **error)
{
    for (guint i = 0; i < packer->items->len && packer->write_code == 0; i++) {
        Item *item = &g_array_index(packer->items, Item, i);
        if (item->code == 0)
            continue;
        item->entry->offset = packer->end;
        item->entry->flags = (item->entry->flags & ~(guint32)ENTRY_AS_STAGED) | ENTRY_RECENT;
        copy_items(packer, i, i + 1, TRUE);
        packer->end += item->entry->info.size;
        if (item->code == ENOENT)
            *item->entry = (Entry){.name = item->entry->name, .flags = ENTRY_LEFT_ALONE};
        else if (item->code != 0 && packer->write_code == 0)
            return path_fail(error, item->code, "read", item->path);
    }
    return TRUE;
}

static gboolean write_pack(Packer *packer, const char *folder, GError **error)
{
    g_autofree char *path = pack_path(folder, packer->pack);
    int code = os_file_create(path, &packer->file);
    if (code != 0)
        return path_fail(error, code, "write", path);
    end_batch(packer);
    parallel_for(packer->batch_ends->len, 2, copy_batch, packer);
    gboolean ok = copy_stragglers(packer, error);
    code = os_file_close(packer->file, ok && packer->write_code == 0);
    code = packer->write_code != 0 ? packer->write_code : code;
    return ok && (code == 0 || path_fail(error, code, "write", path));
}

gboolean pack_store(Survey *survey, const char *folder, const Survey *earlier,
                    const char *earlier_folder, gint64 *bytes, GError **error)
{
    g_autoptr(GHashTable) shared = share_packs(survey, folder, earlier, earlier_folder);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_autoptr(GArray) batch_ends = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GStringChunk) paths = g_string_chunk_new(1 << 16);
    Packer packer = {
        .shared = shared,
        .pack = (guint64)g_random_int() << 24 ^ g_random_int() ^ G_GUINT64_CONSTANT(1) << 55,
        .items = items,
        .batch_ends = batch_ends,
        .paths = paths,
    };
    for (guint i = 0; i < survey->areas->len; i++) {
        const Area *area = survey->areas->pdata[i];
        entry_walk(&area->root, area->path, reserve_room, &packer);
    }
    *bytes = packer.total_bytes;
    return items->len == 0 || write_pack(&packer, folder, error);
}

typedef struct {
    OsFile file;
    gint64 written;
} Output;

static int append_to_file(const char *bytes, gsize length, gpointer data)
{
    Output *output = data;
    output->written += (gint64)length;
    return os_file_write_at(output->file, bytes, length, output->written - (gint64)length);
}

static int append_to_text(const char *bytes, gsize length, gpointer text)
{
    g_string_append_len(text, bytes, (gssize)length);
    return 0;
}

static int extract_link(OsFile pack, const Entry *entry, const char *path, Digest *digest)
{
    g_autoptr(GString) target = g_string_new(NULL);
    int code =
        entry_read_range(pack, entry->offset, entry->info.size, digest, append_to_text, target);
    return code != 0 ? code : os_link_create(target->str, path);
}

static int extract_file(OsFile pack, const Entry *entry, const char *path, gboolean durable,
                        Digest *digest)
{
    Output output = {0};
    int code = os_file_create(path, &output.file);
    if (code != 0)
        return code;
    code = entry_read_range(pack, entry->offset, entry->info.size, digest, append_to_file, &output);
    if (code == 0 && g_chmod(path, (int)entry->info.mode) != 0)
        code = errno;
    int closing = os_file_close(output.file, durable && code == 0);
    return code != 0 ? code : closing;
}

gboolean pack_extract(const char *folder, const Entry *entry, const char *path, gboolean durable,
                      GError **error)
{
    g_autofree char *source = pack_path(folder, entry->pack);
    OsFile pack = -1;
    OsFileInfo info;
    int code = os_file_open(source, &pack, &info);
    if (code != 0)
        return path_fail(error, code, "read", source);
    Digest digest = {0};
    gboolean whole = entry->offset + entry->info.size <= info.size;
    if (whole && entry->info.kind == OS_FILE_LINK)
        code = extract_link(pack, entry, path, &digest);
    else if (whole)
        code = extract_file(pack, entry, path, durable, &digest);
    os_file_close(pack, false);
    if (code == 0 && whole && digest_equal(digest, entry->digest))
        return TRUE;
    if (code != EEXIST)
        (void)g_remove(path);
    if (code != 0)
        return path_fail(error, code, "write", path);
    g_autofree char *name = path_display(entry->name);
    diag_set(error, "the snapshot's copy of %s is damaged", name);
    return diag_at(error, "%s", source);
}
