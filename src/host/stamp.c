/* The file: MAGIC, the head, a record for each file, and a checksum. Numbers are in the machine's
 * byte order, since the marks mean nothing on another machine. */
#include "host/stamp.h"

#include "base/out_file.h"
#include "base/parallel.h"

#include <glib/gstdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    FILES_PER_THREAD = 16,
    FIXED_BYTES = offsetof(Stamped, path),
};

static const char MAGIC[16] = "proctor-stamp 1";

Stamp *stamp_new(guint64 recipe)
{
    Stamp *stamp = g_new0(Stamp, 1);
    stamp->head.recipe = recipe;
    for (StampSide side = 0; side < STAMP_SIDES; side++)
        stamp->files[side] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return stamp;
}

void stamp_free(Stamp *stamp)
{
    for (StampSide side = 0; stamp != NULL && side < STAMP_SIDES; side++)
        g_hash_table_unref(stamp->files[side]);
    g_free(stamp);
}

Stamped *stamp_add(Stamp *stamp, StampSide side, const char *path)
{
    gsize size = strlen(path) + 1;
    Stamped *file = g_malloc0(sizeof(Stamped) + size);
    memcpy(file->path, path, size);
    g_hash_table_replace(stamp->files[side], file->path, file);
    return file;
}

Stamped *stamp_find(const Stamp *stamp, StampSide side, const char *path)
{
    return stamp != NULL ? g_hash_table_lookup(stamp->files[side], path) : NULL;
}

typedef struct {
    const char *root;
    GPtrArray *files;
} Reading;

static void read_one(guint index, gpointer data)
{
    const Reading *reading = data;
    Stamped *file = reading->files->pdata[index];
    file->digest = file_set_digest(reading->root, file->path);
}

void stamp_fill(Stamp *stamp, StampSide side, const char *root, const FileSet *set,
                const Stamp *known)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    gboolean is_settled = TRUE;
    for (guint i = 0; i < set->files->len; i++) {
        const SetFile *found = &g_array_index(set->files, SetFile, i);
        if (stamp_find(stamp, side, found->path) != NULL)
            continue;
        const Stamped *before = stamp_find(known, side, found->path);
        Stamped *file = stamp_add(stamp, side, found->path);
        file->mark = found->is_recent ? 0 : found->mark;
        file->flags = before != NULL ? before->flags : 0;
        is_settled &= !found->is_recent;
        if (before != NULL && before->mark == found->mark && before->digest != 0)
            file->digest = before->digest;
        else
            g_ptr_array_add(unread, file);
    }
    parallel_for(unread->len, FILES_PER_THREAD, read_one, &(Reading){root, unread});
    /* A file that cannot be read stays the same for as long as nothing touches it. */
    for (guint i = 0; i < unread->len; i++) {
        Stamped *file = unread->pdata[i];
        file->digest = file->digest != 0 ? file->digest : file->mark;
    }
    stamp->head.sums[side] = is_settled ? set->sum : 0;
}

gboolean stamp_read_head(const char *path, StampHead *head)
{
    FILE *file = g_fopen(path, "rb");
    if (file == NULL)
        return FALSE;
    char magic[sizeof MAGIC];
    gboolean is_read = fread(magic, sizeof magic, 1, file) == 1 &&
                       memcmp(magic, MAGIC, sizeof MAGIC) == 0 &&
                       fread(head, sizeof *head, 1, file) == 1;
    (void)fclose(file);
    return is_read;
}

/* A record is the side, the fixed fields, and the path with its NUL. */
static gboolean read_records(Stamp *stamp, const char *at, const char *end)
{
    while (at < end) {
        const char *path = at + 1 + FIXED_BYTES;
        const char *last = end - at > 1 + FIXED_BYTES ? memchr(path, '\0', end - path) : NULL;
        if (last == NULL || (guint8)*at >= STAMP_SIDES)
            return FALSE;
        memcpy(stamp_add(stamp, (StampSide)(guint8)*at, path), at + 1, FIXED_BYTES);
        at = last + 1;
    }
    return TRUE;
}

Stamp *stamp_read(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    guint64 check;
    if (!g_file_get_contents(path, &bytes, &length, NULL) ||
        length < sizeof MAGIC + sizeof(StampHead) + sizeof check ||
        memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return NULL;
    length -= sizeof check;
    memcpy(&check, bytes + length, sizeof check);
    g_autoptr(Stamp) stamp = stamp_new(0);
    memcpy(&stamp->head, bytes + sizeof MAGIC, sizeof(StampHead));
    return check == XXH3_64bits(bytes, length) &&
                   read_records(stamp, bytes + sizeof MAGIC + sizeof(StampHead), bytes + length)
               ? g_steal_pointer(&stamp)
               : NULL;
}

gboolean stamp_write(Stamp *stamp, const char *path, GError **error)
{
    OutFile *out = path != NULL ? out_file_replace(path) : out_file_in_memory();
    GString *bytes = g_string_append_len(out->text, MAGIC, sizeof MAGIC);
    g_string_set_size(bytes, sizeof MAGIC + sizeof(StampHead));
    stamp->head.identity = stamp->head.recipe;
    for (StampSide side = 0; side < STAMP_SIDES; side++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, stamp->files[side]);
        for (Stamped *file; g_hash_table_iter_next(&each, NULL, (gpointer *)&file);) {
            gsize length = strlen(file->path);
            g_string_append_c(bytes, (char)side);
            g_string_append_len(bytes, (const char *)file, (gssize)(FIXED_BYTES + length + 1));
            if (!(file->flags & STAMPED_BORROWED))
                stamp->head.identity += XXH3_64bits_withSeed(file->path, length, file->digest);
        }
    }
    memcpy(bytes->str + sizeof MAGIC, &stamp->head, sizeof(StampHead));
    guint64 check = XXH3_64bits(bytes->str, bytes->len);
    g_string_append_len(bytes, (const char *)&check, sizeof check);
    return out_file_close(out, error);
}
