#include "workspace/entry.h"

#include "os/disk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    CHUNK_BYTES = 64 << 10,
    NANOSECONDS = 1000000000,
    FINE_TICK_US = 20 * 1000,
    COARSE_TICK_US = 2100 * 1000, /* FAT counts in steps of two seconds. */
};

void entry_clear(Entry *entry)
{
    for (guint32 i = 0; i < entry->child_count; i++)
        entry_clear(&entry->children[i]);
    g_clear_pointer(&entry->children, g_free);
    entry->child_count = 0;
}

typedef struct {
    gsize name_at;
    OsFileInfo info;
} Sighting;

typedef struct {
    GArray *sightings;
    GString *names;
} Listing;

static void note_sighting(const char *name, const OsFileInfo *info, void *data)
{
    Listing *listing = data;
    Sighting sighting = {listing->names->len, *info};
    g_array_append_val(listing->sightings, sighting);
    g_string_append_len(listing->names, name, (gssize)strlen(name) + 1);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

int entry_list(Entry *folder, const char *path)
{
    g_autoptr(GArray) sightings = g_array_sized_new(FALSE, FALSE, sizeof(Sighting), 64);
    g_autoptr(GString) names = g_string_sized_new(1000);
    int code = os_folder_scan(path, note_sighting, &(Listing){sightings, names});
    if (code != 0 || sightings->len == 0)
        return code;
    /* One block holds the entries, and then their names. */
    Entry *children = g_malloc(sightings->len * sizeof(Entry) + names->len);
    char *text = memcpy(children + sightings->len, names->str, names->len);
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        children[i] = (Entry){.name = text + sighting->name_at, .info = sighting->info};
    }
    qsort(children, sightings->len, sizeof(Entry), by_name);
    folder->children = children;
    folder->child_count = sightings->len;
    return 0;
}

Entry *entry_child(const Entry *folder, const char *name)
{
    if (folder == NULL || folder->child_count == 0)
        return NULL;
    Entry key = {.name = name};
    return bsearch(&key, folder->children, folder->child_count, sizeof(Entry), by_name);
}

Entry *entry_below(const Entry *folder, const char *relative)
{
    g_auto(GStrv) names = g_strsplit(relative, "/", -1);
    Entry *entry = NULL;
    for (char **name = names; *name != NULL && **name != '\0'; name++) {
        folder = entry = entry_child(folder, *name);
        if (entry == NULL || entry->flags & ENTRY_LEFT_ALONE)
            break;
    }
    return entry;
}

static void walk(const Entry *folder, GString *path, EntryVisitor visit, gpointer data)
{
    gsize length = path->len;
    for (guint32 i = 0; i < folder->child_count; i++) {
        Entry *child = &folder->children[i];
        if (child->flags & ENTRY_LEFT_ALONE)
            continue;
        g_string_append(g_string_append_c(path, '/'), child->name);
        visit(child, path->str, data);
        walk(child, path, visit, data);
        g_string_truncate(path, length);
    }
}

void entry_walk(const Entry *folder, const char *path, EntryVisitor visit, gpointer data)
{
    g_autoptr(GString) buffer = g_string_new(path);
    walk(folder, buffer, visit, data);
}

static Digest digest_from(XXH128_hash_t hash)
{
    return (Digest){hash.low64, hash.high64};
}

int entry_read_range(int file, gint64 offset, gint64 size, Digest *digest, EntrySink sink,
                     gpointer data)
{
    char chunk[CHUNK_BYTES];
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    int code = 0;
    for (gint64 done = 0; done < size && code == 0; done += CHUNK_BYTES) {
        gsize length = (gsize)MIN(size - done, CHUNK_BYTES);
        code = os_file_read_at(file, chunk, length, offset + done);
        if (code == 0)
            XXH3_128bits_update(state, chunk, length);
        if (code == 0 && sink != NULL)
            code = sink(chunk, length, data);
    }
    *digest = digest_from(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    return code;
}

static int read_link(Entry *entry, const char *path, gboolean as_it_is, EntrySink sink,
                     gpointer data)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (target == NULL)
        return ENOENT;
    gsize length = strlen(target);
    if (!as_it_is && (gint64)length != entry->info.size)
        return EAGAIN;
    entry->info.size = (gint64)length;
    entry->digest = digest_from(XXH3_128bits(target, length));
    return sink != NULL ? sink(target, length, data) : 0;
}

static int read_file(Entry *entry, const char *path, gboolean as_it_is, EntrySink sink,
                     gpointer data)
{
    OsFile file = -1;
    OsFileInfo info;
    int code = os_file_open(path, &file, &info);
    if (code != 0)
        return code;
    if (as_it_is)
        entry->info = info;
    code = file_info_same(&entry->info, &info)
               ? entry_read_range(file, 0, info.size, &entry->digest, sink, data)
               : EAGAIN;
    os_file_close(file, false);
    return code;
}

int entry_read(Entry *entry, const char *path, gboolean as_it_is, EntrySink sink, gpointer data)
{
    int code = entry->info.kind == OS_FILE_LINK ? read_link(entry, path, as_it_is, sink, data)
                                                : read_file(entry, path, as_it_is, sink, data);
    if (code == 0)
        entry->flags |= ENTRY_DIGESTED;
    return code;
}

gboolean file_info_same(const OsFileInfo *a, const OsFileInfo *b)
{
    return a->changed_ns == b->changed_ns && a->modified_ns == b->modified_ns &&
           a->size == b->size && a->inode == b->inode && a->mode == b->mode && a->kind == b->kind;
}

gboolean file_info_recent(const OsFileInfo *info, gint64 now_us)
{
    gint64 tick_us = info->changed_ns % NANOSECONDS == 0 ? COARSE_TICK_US : FINE_TICK_US;
    return info->changed_ns / 1000 > now_us - tick_us;
}
