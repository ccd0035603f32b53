#include "results/excerpt.h"

#include "results/colour.h"

#include <string.h>

enum {
    END_BYTES = EXCERPT_DETAIL_BYTES / 2,
    /* Dropping only now and then keeps appending linear. */
    HELD_BYTES = 4 * END_BYTES,
};

void excerpt_append(Excerpt *excerpt, const char *text, gsize length)
{
    if (excerpt->kept == NULL)
        excerpt->kept = g_string_new(NULL);
    GString *kept = excerpt->kept;
    while (length > 0) {
        gsize piece = MIN(length, (gsize)HELD_BYTES);
        g_string_append_len(kept, text, (gssize)piece);
        text += piece;
        length -= piece;
        if (kept->len > HELD_BYTES) {
            gsize middle = kept->len - EXCERPT_DETAIL_BYTES;
            g_string_erase(kept, END_BYTES, (gssize)middle);
            excerpt->dropped += middle;
        }
    }
}

void excerpt_break(Excerpt *excerpt)
{
    if (!excerpt_is_empty(excerpt) && excerpt->kept->str[excerpt->kept->len - 1] != '\n')
        g_string_append_c(excerpt->kept, '\n');
}

void excerpt_add_line(Excerpt *excerpt, const char *text)
{
    if (text == NULL)
        return;
    excerpt_break(excerpt);
    excerpt_append(excerpt, text, strlen(text));
    excerpt_append(excerpt, "\n", 1);
}

void excerpt_absorb(Excerpt *excerpt, Excerpt *from)
{
    if (excerpt_is_empty(from))
        return;
    excerpt_break(excerpt);
    excerpt_append(excerpt, from->kept->str, from->kept->len);
    excerpt->dropped += from->dropped;
    excerpt_reset(from);
}

static void append_plain(GString *out, const char *text, const char *end)
{
    while (text < end) {
        gsize plain = MIN(strcspn(text, "\r\x1B\xE2#"), (gsize)(end - text));
        g_string_append_len(out, text, (gssize)plain);
        text += plain;
        if (text == end)
            break;
        gsize colour = colour_length(text);
        if (colour == 0 && *text != '\r' && *text != '\0')
            g_string_append_c(out, *text);
        text += MAX(colour, 1);
    }
}

static gboolean continues_character(char byte)
{
    return ((guchar)byte & 0xC0) == 0x80;
}

static char *trimmed(GString *text)
{
    gsize blank = strspn(text->str, " \t\n");
    if (blank == text->len) {
        g_string_free(text, TRUE);
        return NULL;
    }
    /* The first line keeps its indentation, so that it lines up with the others. */
    while (blank > 0 && text->str[blank - 1] != '\n')
        blank--;
    g_string_erase(text, 0, (gssize)blank);
    return g_strchomp(g_string_free(text, FALSE));
}

char *excerpt_text(const Excerpt *excerpt, gsize limit)
{
    if (excerpt_is_empty(excerpt))
        return NULL;
    const char *start = excerpt->kept->str;
    gsize length = excerpt->kept->len;
    GString *out = g_string_sized_new(MIN(length, limit));
    if (length <= limit && excerpt->dropped == 0) {
        append_plain(out, start, start + length);
        return trimmed(out);
    }
    /* One byte short, since the byte after the head may belong to other text. */
    gsize head = limit / 2 - 1;
    gsize tail = length - limit / 2;
    while (head > 0 && continues_character(start[head]))
        head--;
    while (continues_character(start[tail]))
        tail++;
    append_plain(out, start, start + head);
    g_string_append_printf(out, "\n[... %" G_GSIZE_FORMAT " bytes left out ...]\n",
                           excerpt->dropped + tail - head);
    append_plain(out, start + tail, start + length);
    return trimmed(out);
}

void excerpt_reset(Excerpt *excerpt)
{
    if (!excerpt_is_empty(excerpt))
        g_string_truncate(excerpt->kept, 0);
    excerpt->dropped = 0;
}

void excerpt_clear(Excerpt *excerpt)
{
    if (excerpt->kept != NULL)
        g_string_free(excerpt->kept, TRUE);
    *excerpt = (Excerpt){0};
}
