#include "source/discovery/outline.h"

#include <string.h>

/* From here on, the outline's bytes follow the stored file's one for one. */
typedef struct {
    guint32 own, stored;
} Anchor;

static Outline *begin(const SourceFile *stored)
{
    Outline *outline = g_new0(Outline, 1);
    outline->stored = stored;
    outline->text = g_string_sized_new(stored->length / 2);
    outline->anchors = g_array_new(FALSE, FALSE, sizeof(Anchor));
    outline->conditions = g_array_new(FALSE, FALSE, sizeof(SourceRange));
    return outline;
}

static Outline *finish(Outline *outline)
{
    outline->file = g_new0(SourceFile, 1);
    outline->file->path = g_strdup(outline->stored->path);
    outline->file->language = outline->stored->language;
    outline->file->length = (guint32)outline->text->len;
    outline->file->text = g_string_free(g_steal_pointer(&outline->text), FALSE);
    return outline;
}

Outline *outline_new(const SourceFile *stored, SourceRange range)
{
    Outline *outline = begin(stored);
    Lexer lexer = lexer_over(stored->text, range, stored->language->id);
    if (lexer.language == LANGUAGE_PYTHON)
        outline_python(outline, lexer);
    else
        outline_braces(outline, lexer);
    outline_insert(outline, "\n", range.end);
    return finish(outline);
}

Outline *outline_whole(const SourceFile *stored)
{
    Outline *outline = begin(stored);
    outline_copy(outline, (Token){.end = stored->length});
    return finish(outline);
}

void outline_free(Outline *outline)
{
    if (outline == NULL)
        return;
    source_free(outline->file);
    g_array_unref(outline->anchors);
    g_array_unref(outline->conditions);
    g_clear_pointer(&outline->line_starts, g_array_unref);
    g_free(outline);
}

static void append(Outline *outline, const char *text, gsize length, guint32 offset)
{
    Anchor anchor = {(guint32)outline->text->len, offset};
    GArray *anchors = outline->anchors;
    const Anchor *last = anchors->len ? &g_array_index(anchors, Anchor, anchors->len - 1) : NULL;
    if (last == NULL || last->stored - last->own != anchor.stored - anchor.own)
        g_array_append_val(anchors, anchor);
    g_string_append_len(outline->text, text, (gssize)length);
}

void outline_copy(Outline *outline, Token token)
{
    if (token.start != outline->copied_to)
        g_string_append_c(outline->text, token.starts_line ? '\n' : ' ');
    append(outline, outline->stored->text + token.start, token.end - token.start, token.start);
    outline->copied_to = token.end;
}

void outline_insert(Outline *outline, const char *text, guint32 offset)
{
    append(outline, text, strlen(text), offset);
}

void outline_abridge(Outline *outline, SourceRange range)
{
    outline_insert(outline, "a", range.start);
    outline_insert(outline, "z", MAX(range.end, range.start + 1) - 1);
    outline->copied_to = range.end;
}

void outline_note_break(Outline *outline, guint32 offset)
{
    if (!outline->is_broken || offset < outline->broken_at)
        outline->broken_at = offset;
    outline->is_broken = TRUE;
}

/* How many of the items, which start with a rising guint32, start with at most `offset`. */
static guint count_up_to(GArray *items, guint32 offset)
{
    gsize size = g_array_get_element_size(items);
    guint low = 0;
    for (guint high = items->len; low < high;) {
        guint middle = (low + high) / 2;
        guint32 key = 0;
        memcpy(&key, items->data + middle * size, sizeof key);
        if (key <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static guint32 stored_offset(const Outline *outline, guint32 offset)
{
    guint count = count_up_to(outline->anchors, offset);
    Anchor anchor = count > 0 ? g_array_index(outline->anchors, Anchor, count - 1) : (Anchor){0};
    return MIN(anchor.stored + (offset - anchor.own), outline->stored->length);
}

SourceRange outline_locate(const Outline *outline, SourceRange range)
{
    guint32 start = stored_offset(outline, range.start);
    guint32 end = range.end > range.start ? stored_offset(outline, range.end - 1) + 1 : start;
    return (SourceRange){start, CLAMP(end, start, outline->stored->length)};
}

guint outline_line(Outline *outline, guint32 offset)
{
    if (outline->line_starts == NULL) {
        outline->line_starts = g_array_new(FALSE, FALSE, sizeof(guint32));
        const char *text = outline->stored->text, *end = text + outline->stored->length;
        for (const char *at = text; (at = memchr(at, '\n', (gsize)(end - at))) != NULL;) {
            guint32 start = (guint32)(++at - text);
            g_array_append_val(outline->line_starts, start);
        }
    }
    return count_up_to(outline->line_starts, offset) + 1;
}

gboolean outline_is_conditional(const Outline *outline, guint32 offset)
{
    guint count = count_up_to(outline->conditions, offset);
    return count > 0 && offset < g_array_index(outline->conditions, SourceRange, count - 1).end;
}
