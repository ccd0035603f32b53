#include "base/text.h"

#include "base/diag.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum {
    BLOCK_BYTES = 64 << 10,
    COUNTED_AT_ONCE = 128,
    MOST_UTF8_BYTES_PER_BYTE = 4,
};

struct TextSource {
    char *origin;
    FILE *file; /* NULL when reading `bytes`. */
    const char *bytes;
    gsize bytes_left;
    gboolean input_ended;
    int read_errno;

    gboolean encoding_settled;
    GIConv converter;
    GString *undecoded; /* NULL while the input needs no converting. */
    gsize code_unit_bytes;
    gboolean ends_lines_with_cr;

    GString *buffer;
    gsize position; /* Of the first unread byte in `buffer`. */
    gint64 line_number;
};

static void append_input(TextSource *source, GString *out)
{
    gsize got = 0;
    if (source->file == NULL) {
        got = MIN(source->bytes_left, (gsize)BLOCK_BYTES);
        if (got > 0) {
            g_string_append_len(out, source->bytes, (gssize)got);
            source->bytes += got;
            source->bytes_left -= got;
        }
    } else {
        gsize before = out->len;
        g_string_set_size(out, before + BLOCK_BYTES);
        got = fread(out->str + before, 1, BLOCK_BYTES, source->file);
        if (ferror(source->file))
            source->read_errno = errno;
        g_string_truncate(out, before + got);
    }
    source->input_ended = got < BLOCK_BYTES;
}

/* Leaves a character that the block's end has split for the next call. */
static void decode(TextSource *source)
{
    char *in = source->undecoded->str;
    gsize in_left = source->undecoded->len;
    gsize before = source->buffer->len;
    gsize out_left = in_left * MOST_UTF8_BYTES_PER_BYTE;
    g_string_set_size(source->buffer, before + out_left);
    char *out = source->buffer->str + before;
    while (g_iconv(source->converter, &in, &in_left, &out, &out_left) == (gsize)-1 &&
           errno == EILSEQ && in_left >= source->code_unit_bytes && out_left >= 3) {
        in += source->code_unit_bytes;
        in_left -= source->code_unit_bytes;
        out += g_unichar_to_utf8(0xFFFD, out);
        out_left -= 3;
    }
    g_string_truncate(source->buffer, (gsize)(out - source->buffer->str));
    g_string_erase(source->undecoded, 0, in - source->undecoded->str);
}

static void drop_read_text(TextSource *source)
{
    g_string_erase(source->buffer, 0, (gssize)source->position);
    source->position = 0;
}

/* One byte for another, so that offsets still hold in the stored file. */
static void respell_line_ends(TextSource *source, gsize from)
{
    char *end = source->buffer->str + source->buffer->len;
    for (char *at = source->buffer->str + from; (at = memchr(at, '\r', end - at)) != NULL; at++)
        *at = at[1] == '\n' ? '\r' : '\n';
}

/* In any other text, a lone CR belongs to its line, as that of a progress bar does. */
static gboolean has_only_cr_between_lines(const GString *start)
{
    const char *cr = memchr(start->str, '\r', start->len);
    return cr != NULL && cr[strspn(cr, "\r\n")] != '\0' &&
           memchr(start->str, '\n', start->len - 1) == NULL;
}

static gboolean fill(TextSource *source)
{
    if (source->input_ended)
        return FALSE;
    drop_read_text(source);
    gsize before = source->buffer->len;
    if (source->undecoded == NULL) {
        append_input(source, source->buffer);
    } else {
        append_input(source, source->undecoded);
        decode(source);
    }
    if (source->ends_lines_with_cr)
        respell_line_ends(source, before);
    return TRUE;
}

gboolean text_set_encoding(TextSource *source, const char *encoding)
{
    if (source->encoding_settled)
        return TRUE;
    source->converter = g_iconv_open("UTF-8", encoding);
    if ((gintptr)source->converter == -1)
        return FALSE;
    drop_read_text(source);
    source->encoding_settled = TRUE;
    source->undecoded = source->buffer;
    source->buffer = g_string_new(NULL);
    decode(source);
    return TRUE;
}

static TextSource *begin(TextSource *source, const char *origin)
{
    source->origin = g_strdup(origin);
    source->buffer = g_string_new(NULL);
    source->line_number = 1;
    source->code_unit_bytes = 1;
    fill(source);
    const char *start = source->buffer->str;
    if (g_str_has_prefix(start, "\xEF\xBB\xBF")) {
        source->position = 3;
        source->encoding_settled = TRUE;
    } else if (g_str_has_prefix(start, "\xFF\xFE") || g_str_has_prefix(start, "\xFE\xFF")) {
        source->code_unit_bytes = 2;
        text_set_encoding(source, "UTF-16");
    }
    source->ends_lines_with_cr = has_only_cr_between_lines(source->buffer);
    if (source->ends_lines_with_cr)
        respell_line_ends(source, 0);
    return source;
}

TextSource *text_open(const char *path, GError **error)
{
    FILE *file = g_fopen(path, "rb");
    if (file == NULL) {
        diag_set_errno(error, errno, "cannot open the file");
        diag_at(error, "%s", path);
        return NULL;
    }
    g_autoptr(TextSource) source = g_new0(TextSource, 1);
    source->file = file;
    return text_check(begin(source, path), error) ? g_steal_pointer(&source) : NULL;
}

TextSource *text_open_bytes(const char *bytes, gsize length, const char *origin)
{
    TextSource *source = g_new0(TextSource, 1);
    source->bytes = bytes;
    source->bytes_left = length;
    return begin(source, origin);
}

void text_close(TextSource *source)
{
    if (source == NULL)
        return;
    if (source->file != NULL)
        (void)fclose(source->file);
    if (source->undecoded != NULL) {
        g_iconv_close(source->converter);
        g_string_free(source->undecoded, TRUE);
    }
    g_string_free(source->buffer, TRUE);
    g_free(source->origin);
    g_free(source);
}

gboolean text_check(const TextSource *source, GError **error)
{
    if (source->read_errno == 0)
        return TRUE;
    diag_set_errno(error, source->read_errno, "cannot read the file");
    return diag_at(error, "%s", source->origin);
}

const char *text_origin(const TextSource *source)
{
    return source->origin;
}

gint64 text_line_number(const TextSource *source)
{
    return source->line_number;
}

static gsize unread_length(const TextSource *source)
{
    return source->buffer->len - source->position;
}

const char *text_peek(TextSource *source, gsize wanted, gsize *length)
{
    while (unread_length(source) < wanted && fill(source))
        continue;
    *length = unread_length(source);
    return source->buffer->str + source->position;
}

/* By blocks, which the compiler checks at once: memchr() is slow where lines are short. */
static gint64 count_line_ends(const char *text, gsize length)
{
    gint64 count = 0;
    for (; length >= COUNTED_AT_ONCE; text += COUNTED_AT_ONCE, length -= COUNTED_AT_ONCE) {
        guchar in_block = 0;
        for (int i = 0; i < COUNTED_AT_ONCE; i++)
            in_block += text[i] == '\n';
        count += in_block;
    }
    for (gsize i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

void text_skip(TextSource *source, gsize length)
{
    source->line_number += count_line_ends(source->buffer->str + source->position, length);
    source->position += length;
}

void text_unread(TextSource *source, const char *text, gsize length)
{
    source->line_number -= count_line_ends(text, length);
    if (length <= source->position) {
        source->position -= length;
        memcpy(source->buffer->str + source->position, text, length);
    } else {
        g_string_insert_len(source->buffer, (gssize)source->position, text, (gssize)length);
    }
}

gboolean text_next_line(TextSource *source, TextLine *line)
{
    gsize searched = 0;
    char *end = NULL;
    line->too_long = FALSE;
    do {
        char *start = source->buffer->str + source->position;
        end = memchr(start + searched, '\n', unread_length(source) - searched);
        if (end == NULL && unread_length(source) > TEXT_LINE_LIMIT) {
            line->too_long = TRUE;
            g_string_truncate(source->buffer, source->position + TEXT_LINE_LIMIT);
        }
        searched = unread_length(source);
    } while (end == NULL && fill(source));

    line->text = source->buffer->str + source->position;
    line->ended = end != NULL;
    line->length = line->ended ? (gsize)(end - line->text) : unread_length(source);
    if (!line->ended && line->length == 0)
        return FALSE;
    source->position += line->length + (line->ended ? 1 : 0);
    source->line_number += line->ended;
    line->too_long |= line->length > TEXT_LINE_LIMIT;
    line->length = MIN(line->length, (gsize)TEXT_LINE_LIMIT);
    while (line->length > 0 && line->text[line->length - 1] == '\r')
        line->length--;
    line->text[line->length] = '\0';
    return TRUE;
}

char *text_read_file(const char *path, gsize limit, gsize *length, GError **error)
{
    g_autoptr(TextSource) source = text_open(path, error);
    if (source == NULL)
        return NULL;
    gsize available = 0;
    const char *raw = text_peek(source, limit + 1, &available);
    if (!text_check(source, error))
        return NULL;
    if (available > limit) {
        g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
        diag_set(error, "the file is larger than the limit of %s", size);
        diag_at(error, "%s", path);
        diag_next(error, "check that this is the file you meant");
        return NULL;
    }
    char *text = g_malloc(available + 1);
    gsize kept = 0;
    for (const char *end = raw + available; raw < end;) {
        const char *stop = memchr(raw, '\r', (gsize)(end - raw));
        gsize taken = (gsize)((stop != NULL ? stop + 1 : end) - raw);
        memcpy(text + kept, raw, taken);
        kept += taken - (stop != NULL && stop[1] == '\n');
        raw += taken;
    }
    text[kept] = '\0';
    if (length != NULL)
        *length = kept;
    return text;
}
