#include "workspace/fingerprint.h"

#include <string.h>
#include <xxhash.h>

static guint64 add_bytes(guint64 hash, const void *bytes, gsize length)
{
    return XXH3_64bits_withSeed(bytes, length, hash);
}

static guint64 add_text(guint64 hash, const char *text)
{
    return add_bytes(hash, text, strlen(text));
}

static guint64 add_folder(guint64 hash, const Entry *folder)
{
    for (guint32 i = 0; i < folder->child_count; i++) {
        const Entry *entry = &folder->children[i];
        if (entry->flags & ENTRY_LEFT_ALONE)
            continue;
        hash = add_text(hash, entry->name);
        const gint64 stamp[] = {entry->info.size, entry->info.modified_ns};
        if (entry_is_folder(entry))
            hash = add_text(add_folder(hash, entry), "..");
        else if (entry->flags & ENTRY_DIGESTED)
            hash = add_bytes(hash, &entry->digest, sizeof entry->digest);
        else if (!(entry->flags & ENTRY_AS_STAGED))
            hash = add_bytes(hash, stamp, sizeof stamp);
    }
    return hash;
}

char *fingerprint_of(const Survey *survey)
{
    guint64 hash = add_folder(0, &survey_tree(survey)->root);
    for (guint i = 0; i < survey->repositories->len; i++) {
        const GArray *staged = ((const Repository *)survey->repositories->pdata[i])->index.entries;
        for (guint k = 0; k < staged->len; k++)
            hash = add_text(hash, g_array_index(staged, IndexEntry, k).staged);
    }
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}
