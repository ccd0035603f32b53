#include "mutation/ledger.h"

#include "base/json.h"
#include "base/json_writer.h"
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
    GHashTable *entries; /* From a mutant's name to its LedgerEntry. */
};

static char *name_of(const Mutant *mutant)
{
    return g_strdup_printf("%s@%u", mutant->id, mutant->range.start);
}

static void entry_free(gpointer data)
{
    LedgerEntry *entry = data;
    g_free((char *)entry->reason);
    g_ptr_array_unref(entry->killers);
    g_free(entry);
}

static void take_line(Ledger *ledger, const char *line, gsize length)
{
    g_autoptr(Json) json = json_read_line(line, length);
    const char *status = json_text(json, "status");
    LedgerEntry entry = {0};
    if (json_integer(json, "version", 0) != LEDGER_VERSION || json_text(json, "mutant") == NULL ||
        status == NULL || !mutant_status_from_name(status, &entry.status))
        return;
    entry.reason = g_strdup(json_text(json, "reason"));
    entry.duration_us = json_integer(json, "duration_us", 0);
    entry.engine = mutant_engine_from_name(json_text(json, "engine"));
    entry.killers = g_ptr_array_new_with_free_func(g_free);
    g_autofree char **killers = json_texts(json, "killers");
    for (char **text = killers; *text != NULL; text++)
        g_ptr_array_add(entry.killers, *text);
    g_hash_table_insert(ledger->entries, g_strdup(json_text(json, "mutant")),
                        g_memdup2(&entry, sizeof entry));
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
    ledger->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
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
    json_put_text(&json, "status", mutant_status_name(entry->status));
    json_put_optional_text(&json, "reason", entry->reason);
    json_put_texts(&json, "killers", entry->killers);
    json_put_int(&json, "duration_us", entry->duration_us);
    json_put_optional_text(&json, "engine", mutant_engine_name(entry->engine));
    json_close(&json);
}

void ledger_commit(Ledger *ledger)
{
    if (ledger->stream != NULL && fputs(ledger->added->str, ledger->stream) >= 0)
        (void)fflush(ledger->stream);
    g_string_truncate(ledger->added, 0);
}
