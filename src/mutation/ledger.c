#include "mutation/ledger.h"

#include "os/file.h"
#include "store/layout.h"
#include "tree/find.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    LEDGER_VERSION = 1,
    DAYS_KEPT = 7,
};

struct Ledger {
    char *path;
    FILE *stream;
    GString *added;
    gboolean has_resumed;
    GHashTable *entries; /* From a mutant's name to its LedgerEntry. */
};

static char *name_of(const Mutant *mutant)
{
    return g_strdup_printf("%s@%u", mutant->id, mutant->range.start);
}

static LedgerEntry *copy_entry(const LedgerEntry *entry)
{
    LedgerEntry *copy = g_memdup2(entry, sizeof *entry);
    copy->reason = g_strdup(entry->reason);
    copy->killers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; entry->killers != NULL && i < entry->killers->len; i++)
        g_ptr_array_add(copy->killers, g_strdup(entry->killers->pdata[i]));
    return copy;
}

void ledger_entry_free(LedgerEntry *entry)
{
    g_free((char *)entry->reason);
    g_ptr_array_unref(entry->killers);
    g_free(entry);
}

LedgerEntry *ledger_entry_read(const Json *json)
{
    const char *status = json_text(json, "status");
    LedgerEntry read = {.reason = json_text(json, "reason"),
                        .duration_us = json_integer(json, "duration_us", 0),
                        .engine = mutant_engine_from_name(json_text(json, "engine"))};
    if (status == NULL || !mutant_status_from_name(status, &read.status))
        return NULL;
    LedgerEntry *entry = copy_entry(&read);
    g_autofree char **killers = json_texts(json, "killers");
    for (char **text = killers; *text != NULL; text++)
        g_ptr_array_add(entry->killers, *text);
    return entry;
}

void ledger_entry_put(JsonWriter *json, const LedgerEntry *entry)
{
    json_put_text(json, "status", mutant_status_name(entry->status));
    json_put_optional_text(json, "reason", entry->reason);
    json_put_texts(json, "killers", entry->killers);
    json_put_int(json, "duration_us", entry->duration_us);
    json_put_optional_text(json, "engine", mutant_engine_name(entry->engine));
}

static void take_line(Ledger *ledger, const char *line, gsize length)
{
    g_autoptr(Json) json = json_read_line(line, length);
    const char *name = json_text(json, "mutant");
    gboolean is_known = json_integer(json, "version", 0) == LEDGER_VERSION && name != NULL;
    LedgerEntry *entry = is_known ? ledger_entry_read(json) : NULL;
    if (entry != NULL)
        g_hash_table_insert(ledger->entries, g_strdup(name), entry);
    ledger->has_resumed |= entry != NULL;
}

static void read_entries(Ledger *ledger)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(ledger->path, &text, NULL, NULL))
        return;
    for (const char *line = text, *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1)
        take_line(ledger, line, (gsize)(end - line));
}

static void remove_old_ledgers(const char *folder)
{
    g_autoptr(GPtrArray) names = tree_find(folder, "resume-*.jsonl");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        OsFileInfo info;
        if (os_file_info(path, false, &info) == 0 &&
            info.modified_ns / 1000 < g_get_real_time() - DAYS_KEPT * G_TIME_SPAN_DAY)
            (void)g_unlink(path);
    }
}

Ledger *ledger_open(const char *root, guint64 key, gboolean is_fresh)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->added = g_string_new(NULL);
    ledger->entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ledger_entry_free);
    g_autofree char *folder = layout_make(root, LAYOUT_MUTATION, NULL);
    if (folder == NULL)
        return ledger;
    remove_old_ledgers(folder);
    ledger->path = g_strdup_printf("%s/resume-%016" G_GINT64_MODIFIER "x.jsonl", folder, key);
    if (!is_fresh)
        read_entries(ledger);
    ledger->stream = g_fopen(ledger->path, is_fresh ? "wb" : "ab");
    /* The last line may have been cut short. */
    if (ledger->stream != NULL)
        (void)fputc('\n', ledger->stream);
    return ledger;
}

void ledger_close(Ledger *ledger, gboolean keeps)
{
    if (ledger->stream != NULL)
        (void)fclose(ledger->stream);
    if (ledger->path != NULL && !keeps)
        (void)g_unlink(ledger->path);
    g_hash_table_unref(ledger->entries);
    g_string_free(ledger->added, TRUE);
    g_free(ledger->path);
    g_free(ledger);
}

gboolean ledger_has_resumed(const Ledger *ledger)
{
    return ledger->has_resumed;
}

const LedgerEntry *ledger_find(const Ledger *ledger, const Mutant *mutant)
{
    g_autofree char *name = name_of(mutant);
    return g_hash_table_lookup(ledger->entries, name);
}

void ledger_add(Ledger *ledger, const Mutant *mutant, const LedgerEntry *entry)
{
    g_autofree char *name = name_of(mutant);
    JsonWriter json = {.out = ledger->added};
    json_open_object(&json, NULL);
    json_put_int(&json, "version", LEDGER_VERSION);
    json_put_text(&json, "mutant", name);
    ledger_entry_put(&json, entry);
    json_close(&json);
    g_hash_table_insert(ledger->entries, g_steal_pointer(&name), copy_entry(entry));
}

void ledger_commit(Ledger *ledger)
{
    if (ledger->stream != NULL && fputs(ledger->added->str, ledger->stream) >= 0)
        (void)fflush(ledger->stream);
    g_string_truncate(ledger->added, 0);
}
