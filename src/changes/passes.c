/* The file: MAGIC; for each suite its key with a NUL, the terms, and the length and bytes of its
 * cases; and a checksum. Numbers are in the machine's byte order. */
#include "changes/passes.h"

#include "base/out_file.h"
#include "changes/digest.h"
#include "changes/inventory.h"
#include "store/layout.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    DAYS_KEPT = 30,
    LOCK_TRIES = 1000,
    LOCK_PAUSE_US = 2000,
};

static const char MAGIC[] = "proctor-passes 1";
static const char FILE_NAME[] = LAYOUT_CHANGES "/passes";

static void pass_free(gpointer data)
{
    g_bytes_unref(((Pass *)data)->cases);
    g_free(data);
}

GHashTable *passes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pass_free);
}

void passes_set(GHashTable *passes, const char *key, const PassTerms *terms, GBytes *cases)
{
    Pass *pass = g_new(Pass, 1);
    *pass = (Pass){*terms, cases != NULL ? cases : g_bytes_new(NULL, 0)};
    g_hash_table_insert(passes, g_strdup(key), pass);
}

GHashTable *passes_read(const char *root)
{
    GHashTable *passes = passes_new();
    g_autofree char *path = layout_path(root, FILE_NAME);
    char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return passes;
    g_autoptr(GBytes) whole = g_bytes_new_take(text, length);
    guint64 check;
    if (length < sizeof MAGIC + sizeof check || memcmp(text, MAGIC, sizeof MAGIC) != 0)
        return passes;
    length -= sizeof check;
    memcpy(&check, text + length, sizeof check);
    if (check != XXH3_64bits(text, length))
        return passes;
    for (gsize at = sizeof MAGIC; at < length;) {
        const char *key = text + at;
        PassTerms terms;
        guint64 size;
        at += strlen(key) + 1 + sizeof terms + sizeof size;
        if (at > length)
            break;
        memcpy(&terms, text + at - sizeof size - sizeof terms, sizeof terms);
        memcpy(&size, text + at - sizeof size, sizeof size);
        if (size > length - at)
            break;
        passes_set(passes, key, &terms, g_bytes_new_from_bytes(whole, at, size));
        at += size;
    }
    return passes;
}

static gboolean write_all(GHashTable *passes, guint64 today, const char *path)
{
    OutFile *file = out_file_replace(path);
    GString *out = g_string_append_len(file->text, MAGIC, sizeof MAGIC);
    GHashTableIter each;
    g_hash_table_iter_init(&each, passes);
    char *key;
    for (Pass *pass; g_hash_table_iter_next(&each, (gpointer *)&key, (gpointer *)&pass);) {
        if (pass->terms.day + DAYS_KEPT < today)
            continue;
        guint64 size = g_bytes_get_size(pass->cases);
        g_string_append_len(out, key, (gssize)strlen(key) + 1);
        g_string_append_len(out, (const char *)&pass->terms, sizeof pass->terms);
        g_string_append_len(out, (const char *)&size, sizeof size);
        if (size > 0)
            g_string_append_len(out, g_bytes_get_data(pass->cases, NULL), (gssize)size);
    }
    guint64 check = XXH3_64bits(out->str, out->len);
    g_string_append_len(out, (const char *)&check, sizeof check);
    return out_file_close(file, NULL);
}

void passes_update(const char *root, GHashTable *news)
{
    g_autofree char *path = layout_path(root, FILE_NAME);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    OsFileLock *lock = NULL;
    int code;
    for (int tries = 0;
         (code = os_file_lock_try(lock_path, &lock)) == EWOULDBLOCK && tries < LOCK_TRIES; tries++)
        g_usleep(LOCK_PAUSE_US);

    g_autoptr(GHashTable) passes = passes_read(root);
    gboolean differs = FALSE;
    guint64 today = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, news);
    char *key;
    for (Pass *pass; g_hash_table_iter_next(&each, (gpointer *)&key, (gpointer *)&pass);) {
        const Pass *stored = g_hash_table_lookup(passes, key);
        today = pass->terms.day;
        if (stored != NULL && memcmp(&stored->terms, &pass->terms, sizeof pass->terms) == 0 &&
            g_bytes_equal(stored->cases, pass->cases))
            continue;
        differs = TRUE;
        passes_set(passes, key, &pass->terms, g_bytes_ref(pass->cases));
    }
    /* A failure that cannot be stored must not leave the pass before it standing. */
    if (differs && (code != 0 || !write_all(passes, today, path)))
        (void)g_remove(path);
    os_file_lock_release(lock);
}

/* Each case is its status as a digit, and its name with a NUL. */
GBytes *passes_pack_cases(const Report *report)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < report->cases->len; i++) {
        const TestCase *test = report_case(report, i);
        g_string_append_c(out, (char)('0' + test->status));
        g_string_append_len(out, test->name, (gssize)strlen(test->name) + 1);
    }
    return g_string_free_to_bytes(out);
}

void passes_unpack_cases(GBytes *cases, Report *report)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(cases, &size);
    for (gsize at = 0; at + 1 < size && text[size - 1] == '\0'; at += strlen(text + at) + 1)
        report_add_case(report, text + at + 1, (CaseStatus)((text[at] - '0') & 3));
}
