#include "report/relay.h"

#include "base/units.h"
#include "store/bundle.h"

#include <string.h>

enum {
    LONGEST_LINE = 64 * 1024
};

typedef struct {
    GString *line;
    gint64 skipped_bytes;
} Source;

struct Relay {
    Canvas *canvas;
    GHashTable *sources; /* By suite id. */
    int label_width;     /* 0: no labels. */
};

static void source_free(gpointer data)
{
    Source *source = data;
    g_string_free(source->line, TRUE);
    g_free(source);
}

Relay *relay_new(Canvas *canvas)
{
    Relay *relay = g_new0(Relay, 1);
    relay->canvas = canvas;
    relay->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    return relay;
}

void relay_free(Relay *relay)
{
    g_hash_table_unref(relay->sources);
    g_free(relay);
}

void relay_label_lines(Relay *relay, int width)
{
    relay->label_width = width;
}

static Source *source_of(Relay *relay, const char *suite_id)
{
    Source *source = g_hash_table_lookup(relay->sources, suite_id);
    if (source == NULL) {
        source = g_new0(Source, 1);
        source->line = g_string_new(NULL);
        g_hash_table_insert(relay->sources, g_strdup(suite_id), source);
    }
    return source;
}

static GString *label_of(const Relay *relay, const char *suite_id)
{
    Canvas label = {g_string_new(NULL), relay->canvas->color};
    if (relay->label_width > 0) {
        canvas_put_padded(&label, PAINT_FAINT, suite_id, relay->label_width);
        canvas_put(&label, PAINT_FAINT, " | ");
    }
    return label.text;
}

static void put_line(Canvas *canvas, const GString *label, GString *line)
{
    while (line->len > 0 && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    g_string_append(canvas->text, label->str);
    for (const char *part = line->str; part <= line->str + line->len; part += strlen(part) + 1) {
        if (part != line->str)
            g_string_append(canvas->text, "\u2400");
        canvas_put(canvas, PAINT_PLAIN, part);
    }
    g_string_append_c(canvas->text, '\n');
    g_string_truncate(line, 0);
}

static void put_rest(Canvas *canvas, const GString *label, Source *source)
{
    if (source->line->len > 0)
        put_line(canvas, label, source->line);
    if (source->skipped_bytes == 0)
        return;
    g_autofree char *size = units_format_size(source->skipped_bytes);
    g_string_printf(source->line, "[%s left out here while nothing read this output; see %s]", size,
                    BUNDLE_LOG);
    put_line(canvas, label, source->line);
    source->skipped_bytes = 0;
}

void relay_add(Relay *relay, const char *suite_id, const char *bytes, gsize length)
{
    Source *source = source_of(relay, suite_id);
    g_autoptr(GString) label = label_of(relay, suite_id);
    if (source->skipped_bytes > 0)
        put_rest(relay->canvas, label, source);
    for (const char *end = bytes + length; bytes < end;) {
        const char *line_end = memchr(bytes, '\n', (gsize)(end - bytes));
        g_string_append_len(source->line, bytes, (line_end != NULL ? line_end : end) - bytes);
        if (line_end != NULL || source->line->len > LONGEST_LINE)
            put_line(relay->canvas, label, source->line);
        bytes = line_end != NULL ? line_end + 1 : end;
    }
}

void relay_skip(Relay *relay, const char *suite_id, gsize length)
{
    source_of(relay, suite_id)->skipped_bytes += (gint64)length;
}

void relay_finish(Relay *relay, const char *suite_id)
{
    Source *source = g_hash_table_lookup(relay->sources, suite_id);
    if (source == NULL)
        return;
    g_autoptr(GString) label = label_of(relay, suite_id);
    put_rest(relay->canvas, label, source);
    g_hash_table_remove(relay->sources, suite_id);
}

void relay_finish_all(Relay *relay)
{
    g_autoptr(GList) suite_ids = g_hash_table_get_keys(relay->sources);
    for (const GList *link = suite_ids; link != NULL; link = link->next)
        relay_finish(relay, link->data);
}
