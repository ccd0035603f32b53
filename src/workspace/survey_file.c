#include "workspace/survey_file.h"

#include "base/diag.h"
#include "workspace/paths.h"

#include <string.h>
#include <xxhash.h>

#define FAMILY "proctor snapshot "
#define HEADING FAMILY "1\n"

/* Numbers take seven bits a byte, lowest first. Text ends in NUL, and "" stands for none. */
static void put_number(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

static void put_text(GString *out, const char *text)
{
    g_string_append(out, text != NULL ? text : "");
    g_string_append_c(out, '\0');
}

static void put_texts(GString *out, const GPtrArray *texts)
{
    put_number(out, texts != NULL ? texts->len : 0);
    for (guint i = 0; texts != NULL && i < texts->len; i++)
        put_text(out, texts->pdata[i]);
}

static void put_pair(gpointer key, gpointer value, gpointer out)
{
    put_text(out, key);
    put_text(out, value);
}

static void put_table(GString *out, GHashTable *table)
{
    put_number(out, g_hash_table_size(table));
    g_hash_table_foreach(table, put_pair, out);
}

static void put_info(GString *out, const OsFileInfo *info)
{
    put_number(out, info->kind);
    put_number(out, info->mode);
    put_number(out, (guint64)info->size);
    put_number(out, (guint64)info->modified_ns);
    put_number(out, (guint64)info->changed_ns - (guint64)info->modified_ns);
    put_number(out, info->inode);
}

static void put_entry(GString *out, const Entry *entry)
{
    put_text(out, entry->name);
    put_number(out, entry->flags);
    put_info(out, &entry->info);
    put_number(out, entry->digest.low);
    put_number(out, entry->digest.high);
    put_number(out, entry->pack);
    put_number(out, (guint64)entry->offset);
    put_number(out, entry->child_count);
    for (guint32 i = 0; i < entry->child_count; i++)
        put_entry(out, &entry->children[i]);
}

static void put_repository(GString *out, const Repository *repository)
{
    put_text(out, repository->top);
    put_text(out, repository->git_folder);
    put_text(out, repository->common_folder);
    put_text(out, repository->head.branch);
    put_text(out, repository->head.commit);
    put_table(out, repository->refs);
    put_table(out, repository->ignore_rules);
    put_info(out, &repository->index.file);
    IndexRange staged = index_whole(&repository->index);
    put_number(out, staged.count);
    for (guint i = 0; i < staged.count; i++) {
        put_text(out, staged.first[i].path);
        put_text(out, staged.first[i].staged);
        put_number(out, staged.first[i].marks);
    }
}

gboolean survey_save(const Survey *survey, const char *path, GError **error)
{
    g_autoptr(GString) out = g_string_new(HEADING);
    put_text(out, survey->bounds->top);
    put_texts(out, survey->bounds->exempt.texts);
    put_texts(out, survey->bounds->caches.texts);
    put_texts(out, survey->bounds->only.texts);
    put_number(out, survey->repositories->len);
    for (guint i = 0; i < survey->repositories->len; i++)
        put_repository(out, survey->repositories->pdata[i]);
    put_number(out, survey->areas->len);
    for (guint i = 0; i < survey->areas->len; i++) {
        const Area *area = survey->areas->pdata[i];
        put_text(out, area->path);
        put_number(out, area->roles);
        put_entry(out, &area->root);
    }
    guint64 check = GUINT64_TO_LE(XXH3_64bits(out->str, out->len));
    g_string_append_len(out, (const char *)&check, sizeof check);
    return g_file_set_contents_full(path, out->str, (gssize)out->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

/* The check sum has vouched for the bytes by the time these run. */
typedef struct {
    const char *at;
} Reader;

static guint64 get_number(Reader *in)
{
    guint64 number = 0;
    for (guint shift = 0;; shift += 7) {
        guint8 byte = (guint8)*in->at++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

static const char *get_text(Reader *in)
{
    const char *text = in->at;
    in->at += strlen(text) + 1;
    return text;
}

static char *get_copy(Reader *in)
{
    const char *text = get_text(in);
    return *text != '\0' ? g_strdup(text) : NULL;
}

static void get_patterns(Reader *in, Patterns *patterns)
{
    for (guint64 count = get_number(in); count > 0; count--)
        patterns_add(patterns, "/", get_text(in));
}

static void get_table(Reader *in, GHashTable *table)
{
    for (guint64 count = get_number(in); count > 0; count--) {
        char *key = g_strdup(get_text(in));
        g_hash_table_insert(table, key, g_strdup(get_text(in)));
    }
}

static void get_info(Reader *in, OsFileInfo *info)
{
    info->kind = (OsFileKind)get_number(in);
    info->mode = (guint32)get_number(in);
    info->size = (gint64)get_number(in);
    info->modified_ns = (gint64)get_number(in);
    info->changed_ns = (gint64)((guint64)info->modified_ns + get_number(in));
    info->inode = get_number(in);
}

static void get_entry(Reader *in, Entry *entry)
{
    entry->name = get_text(in);
    entry->flags = (guint32)get_number(in);
    get_info(in, &entry->info);
    entry->digest.low = get_number(in);
    entry->digest.high = get_number(in);
    entry->pack = get_number(in);
    entry->offset = (gint64)get_number(in);
    entry->child_count = (guint32)get_number(in);
    entry->children = g_new0(Entry, entry->child_count);
    for (guint32 i = 0; i < entry->child_count; i++)
        get_entry(in, &entry->children[i]);
}

static Repository *get_repository(Reader *in)
{
    Repository *repository = repository_new_empty();
    repository->top = get_copy(in);
    repository->git_folder = get_copy(in);
    repository->common_folder = get_copy(in);
    repository->head.branch = get_copy(in);
    repository->head.commit = get_copy(in);
    repository->refs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    get_table(in, repository->refs);
    get_table(in, repository->ignore_rules);
    get_info(in, &repository->index.file);
    guint count = (guint)get_number(in);
    repository->index.entries = g_array_sized_new(FALSE, FALSE, sizeof(IndexEntry), count);
    for (; count > 0; count--) {
        IndexEntry entry = {.path = get_text(in)};
        entry.staged = get_text(in);
        entry.marks = (guint32)get_number(in);
        g_array_append_val(repository->index.entries, entry);
    }
    return repository;
}

static gboolean is_whole(const char *bytes, gsize length, const char *path, GError **error)
{
    guint64 check = 0;
    if (length >= strlen(HEADING) + sizeof check) {
        length -= sizeof check;
        memcpy(&check, bytes + length, sizeof check);
        if (memcmp(bytes, FAMILY, strlen(FAMILY)) == 0 &&
            memcmp(bytes, HEADING, strlen(HEADING)) != 0) {
            diag_set(error, "a later version of proctor wrote this snapshot");
            diag_at(error, "%s", path);
            return diag_next(error, "use that version");
        }
        if (GUINT64_FROM_LE(check) == XXH3_64bits(bytes, length))
            return TRUE;
    }
    diag_set(error, "the snapshot is damaged, so nothing was changed");
    diag_at(error, "%s", path);
    return diag_next(error, "`proctor recover --discard` gives it up");
}

Survey *survey_load(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file == NULL)
        return NULL;
    const char *bytes = g_mapped_file_get_contents(file);
    if (!is_whole(bytes, g_mapped_file_get_length(file), path, error))
        return NULL;
    Reader in = {bytes + strlen(HEADING)};
    Survey *survey = survey_new_empty(bounds_new(get_text(&in)), SURVEY_TO_RESTORE);
    survey->stored = g_mapped_file_get_bytes(file);
    get_patterns(&in, &survey->bounds->exempt);
    get_patterns(&in, &survey->bounds->caches);
    get_patterns(&in, &survey->bounds->only);
    for (guint64 count = get_number(&in); count > 0; count--)
        g_ptr_array_add(survey->repositories, get_repository(&in));
    for (guint64 count = get_number(&in); count > 0; count--) {
        const char *area_path = get_text(&in);
        Area *area = survey_add_area(survey, area_path, (GitFolderRole)get_number(&in));
        get_entry(&in, &area->root);
    }
    return survey;
}
