#include "workspace/index.h"

#include <string.h>

enum {
    NANOSECONDS = 1000000000,
    MODE_LENGTH = sizeof "100644 " - 1,
    /* Assume-unchanged, intent-to-add and skip-worktree; the other bits are git's bookkeeping. */
    LASTING_MARKS = 1 << 15 | 1 << 29 | 1 << 30,
};

/* Reads the number that follows `label` at `*text`; 0 if something else is there. */
static inline guint32 number_after(const char **text, const char *label, guint base)
{
    gsize length = strlen(label);
    if (strncmp(*text, label, length) != 0)
        return 0;
    guint32 number = 0;
    for (*text += length; g_ascii_isxdigit(**text); ++*text)
        number = number * base + (guint32)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    return number;
}

/* Git does not promise the form of these indented lines. One that is not understood leaves its
 * figures at 0, so the file is read instead of trusted. */
static char *parse_details(char *line, IndexEntry *entry)
{
    for (char *end = NULL; line[0] == ' ' && (end = strchr(line, '\n')) != NULL; line = end + 1) {
        const char *text = line;
        if (g_str_has_prefix(line, "  ctime")) {
            entry->changed_s = number_after(&text, "  ctime: ", 10);
        } else if (g_str_has_prefix(line, "  mtime")) {
            entry->modified_ns = (gint64)number_after(&text, "  mtime: ", 10) * NANOSECONDS;
            entry->modified_ns += number_after(&text, ":", 10);
        } else if (g_str_has_prefix(line, "  size")) {
            entry->size = number_after(&text, "  size: ", 10);
            entry->marks = number_after(&text, "\tflags: ", 16) & LASTING_MARKS;
        }
    }
    return line;
}

void index_parse(Index *index, GString *listing)
{
    index->text = listing;
    index->entries = g_array_sized_new(FALSE, FALSE, sizeof(IndexEntry), listing->len / 180);
    const char *end = listing->str + listing->len;
    for (char *record = listing->str, *tab = NULL;
         record < end && (tab = strchr(record, '\t')) != NULL;) {
        *tab = '\0';
        IndexEntry entry = {.path = tab + 1, .staged = record};
        record = tab + 1 + strlen(entry.path);
        if (record < end)
            record = parse_details(record + 1, &entry);
        g_array_append_val(index->entries, entry);
    }
}

void index_clear(Index *index)
{
    g_clear_pointer(&index->entries, g_array_unref);
    if (index->text != NULL)
        g_string_free(g_steal_pointer(&index->text), TRUE);
}

IndexRange index_whole(const Index *index)
{
    return (IndexRange){(const IndexEntry *)(void *)index->entries->data, index->entries->len, 0};
}

/* The position of the first entry that does not sort before `name`. */
static guint position_of(IndexRange range, const char *name)
{
    guint low = 0;
    for (guint high = range.count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(range.first[middle].path + range.prefix_length, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

IndexRange index_folder(IndexRange range, const char *name)
{
    if (range.count == 0)
        return range;
    g_autofree char *bound = g_strconcat(name, "/", NULL);
    gsize length = strlen(bound);
    guint start = position_of(range, bound);
    bound[length - 1] = '/' + 1;
    return (IndexRange){range.first + start, position_of(range, bound) - start,
                        range.prefix_length + length};
}

const IndexEntry *index_find(IndexRange range, const char *name)
{
    guint at = position_of(range, name);
    if (at == range.count || strcmp(range.first[at].path + range.prefix_length, name) != 0)
        return NULL;
    return &range.first[at];
}

gboolean index_vouches_for(const Index *index, const IndexEntry *entry, const OsFileInfo *info)
{
    /* A file as new as the index may have changed again within the same tick. */
    return info->kind == OS_FILE_REGULAR && entry->modified_ns == info->modified_ns &&
           entry->changed_s == (guint32)(info->changed_ns / NANOSECONDS) &&
           entry->size == (guint32)info->size && info->modified_ns < index->file.modified_ns;
}

gboolean index_entry_holds(const IndexEntry *entry, const char *object)
{
    return *object != '\0' && g_str_has_prefix(entry->staged + MODE_LENGTH, object);
}

GPtrArray *index_differences(const Index *before, const Index *after)
{
    GPtrArray *paths = g_ptr_array_new();
    IndexRange old = index_whole(before);
    IndexRange now = index_whole(after);
    for (guint i = 0, j = 0; i < old.count || j < now.count;) {
        int order = i == old.count ? 1 : -1;
        if (i < old.count && j < now.count)
            order = strcmp(old.first[i].path, now.first[j].path);
        const char *path = order <= 0 ? old.first[i].path : now.first[j].path;
        gboolean differs = order != 0 || old.first[i].marks != now.first[j].marks ||
                           strcmp(old.first[i].staged, now.first[j].staged) != 0;
        /* A path in conflict has several entries. */
        if (differs && (paths->len == 0 || strcmp(paths->pdata[paths->len - 1], path) != 0))
            g_ptr_array_add(paths, (gpointer)path);
        i += order <= 0;
        j += order >= 0;
    }
    return paths;
}
