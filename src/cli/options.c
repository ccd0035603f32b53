#include "cli/options.h"

#include "base/diag.h"

#include <string.h>

struct Options {
    GOptionContext *context;
    GArray *entries; /* GOptionEntry, ending with an empty one. */
};

/* GLib would convert text from the locale's character set; as a file name it keeps its bytes. */
static void add_entries(GArray *entries, const GOptionEntry *table)
{
    for (; table != NULL && table->long_name != NULL; table++) {
        GOptionEntry entry = *table;
        if (entry.arg == G_OPTION_ARG_STRING)
            entry.arg = G_OPTION_ARG_FILENAME;
        else if (entry.arg == G_OPTION_ARG_STRING_ARRAY)
            entry.arg = G_OPTION_ARG_FILENAME_ARRAY;
        else if (entry.arg == G_OPTION_ARG_CALLBACK)
            entry.flags |= G_OPTION_FLAG_FILENAME;
        g_array_append_val(entries, entry);
    }
}

static const GOptionEntry *entries_of(const Options *options)
{
    return &g_array_index(options->entries, GOptionEntry, 0);
}

Options *options_new(const GOptionEntry *global, const GOptionEntry *own, const char *usage,
                     const char *summary)
{
    Options *options = g_new0(Options, 1);
    options->entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    add_entries(options->entries, own);
    add_entries(options->entries, global);
    options->context = g_option_context_new(usage);
    g_option_context_set_summary(options->context, summary);
    g_option_context_set_help_enabled(options->context, FALSE);
    g_option_context_add_main_entries(options->context, entries_of(options), NULL);
    return options;
}

void options_free(Options *options)
{
    if (options == NULL)
        return;
    g_option_context_free(options->context);
    g_array_unref(options->entries);
    g_free(options);
}

static const GOptionEntry *find_entry(const GOptionEntry *entries, const char *word)
{
    gsize length = strcspn(word, "=");
    for (; entries->long_name != NULL; entries++) {
        if (word[1] != '-' ? word[1] == entries->short_name
                           : strlen(entries->long_name) == length - 2 &&
                                 strncmp(entries->long_name, word + 2, length - 2) == 0)
            return entries;
    }
    return NULL;
}

static gboolean is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

const GOptionEntry *options_awaiting_value(const GOptionEntry *entries, const char *word)
{
    const GOptionEntry *entry = is_option(word) ? find_entry(entries, word) : NULL;
    if (entry == NULL || entry->arg == G_OPTION_ARG_NONE)
        return NULL;
    return (word[1] == '-' ? strchr(word, '=') == NULL : word[2] == '\0') ? entry : NULL;
}

static void refuse_unknown(const GOptionEntry *entries, const char *word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; entries->long_name != NULL; entries++) {
        g_autofree char *name = g_strconcat("--", entries->long_name, NULL);
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    diag_set(error, "unknown option '%s'", name);
    diag_suggest(error, name, (const char *const *)known);
}

/* GLib reads -j2 as two flags, and has no suggestion for a misspelt option. */
static char **spell_out(const GOptionEntry *entries, char **words, guint count, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "proctor");
    for (guint i = 0; i < count; i++) {
        const char *word = words[i];
        const GOptionEntry *entry = is_option(word) ? find_entry(entries, word) : NULL;
        if (is_option(word) && entry == NULL) {
            refuse_unknown(entries, word, error);
            return NULL;
        }
        gboolean is_flag = entry != NULL && entry->arg == G_OPTION_ARG_NONE;
        if (is_flag && strchr(word, '=') != NULL) {
            diag_set(error, "--%s takes no value", entry->long_name);
            diag_next(error, "give it alone, or leave it out");
            return NULL;
        }
        if (entry == NULL || is_flag || (word[1] == '-' && strchr(word, '=') != NULL)) {
            g_strv_builder_add(builder, word);
            continue;
        }
        gboolean apart = options_awaiting_value(entries, word) != NULL;
        if (apart && i + 1 == count) {
            diag_set(error, "%s needs a value", word);
            diag_next(error, "write %s %s", word, entry->arg_description);
            return NULL;
        }
        const char *value = apart ? words[++i] : word + 2;
        g_autofree char *joined = g_strdup_printf("--%s=%s", entry->long_name, value);
        g_strv_builder_add(builder, joined);
    }
    return g_strv_builder_end(builder);
}

char **options_parse(Options *options, char **words, guint count, GError **error)
{
    g_auto(GStrv) line = spell_out(entries_of(options), words, count, error);
    if (line == NULL)
        return NULL;
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(options->context, &line, &refusal)) {
        diag_set(error, "%c%s", g_ascii_tolower(refusal->message[0]), refusal->message + 1);
        diag_next(error, "add --help to see the options");
        return NULL;
    }
    return g_strdupv(line + 1);
}

char *options_help(Options *options)
{
    return g_option_context_get_help(options->context, TRUE, NULL);
}
