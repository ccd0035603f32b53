#include "base/xml.h"

#include "base/diag.h"
#include "base/xml_leaf.h"

#include <expat.h>
#include <string.h>

enum {
    CHUNK_BYTES = 32 << 10,
    PLAIN_BLOCK = 32,
    LONGEST_REFERENCE = 16,
    LONGEST_DECLARATION = 200,
    CONTROL_SYMBOLS = 0x2400,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

typedef struct {
    XML_Parser parser;
    const XmlHandlers *handlers;
    gpointer data;
    guint depth;
    const char *refusal;
    GString *after_root; /* NULL until the root element has ended. */

    gint64 fed;          /* Bytes that expat has been given. */
    gint64 last_tag_end; /* In those; kept only if there is a leaf. */
    gint64 skimmed_lines;
} Stream;

const char *xml_attribute(XmlAttributes attributes, const char *name)
{
    for (; attributes[0] != NULL; attributes += 2) {
        /* Names are so short that calling strcmp() would take longer. */
        const char *key = attributes[0], *wanted = name;
        for (; *key == *wanted && *key != '\0'; key++)
            wanted++;
        if (*key == *wanted)
            return attributes[1];
    }
    return NULL;
}

static gboolean is_allowed(gunichar code)
{
    if (code < ' ')
        return code == '\t' || code == '\n' || code == '\r';
    return code < 0xD800 || (code >= 0xE000 && code <= 0xFFFD) ||
           (code >= 0x10000 && code <= 0x10FFFF);
}

/* The character that starts at `text`, written raw or as a numeric reference. */
static gunichar read_character(const char *text, gsize available, gsize *width)
{
    *width = 1;
    if (text[0] == '&' && text[1] == '#') {
        gboolean hexadecimal = text[2] == 'x';
        guint base = hexadecimal ? 16 : 10;
        gsize first = hexadecimal ? 3 : 2;
        gsize end = first;
        guint64 code = 0;
        for (; end < LONGEST_REFERENCE - 1 && (guint)g_ascii_xdigit_value(text[end]) < base; end++)
            code = code * base + (guint)g_ascii_xdigit_value(text[end]);
        if (end == first || text[end] != ';')
            return '&';
        *width = end + 1;
        return (gunichar)MIN(code, G_MAXUINT32);
    }
    if ((guchar)text[0] < 0x80)
        return (gunichar)text[0];
    gunichar code = g_utf8_get_char_validated(text, (gssize)available);
    if (code <= 0x10FFFF)
        *width = (gsize)(g_utf8_next_char(text) - text);
    return code;
}

/* Written without branches, so that the compiler checks the whole block at once. */
static gboolean is_plain_block(const char *text)
{
    guchar suspect = 0;
    for (int i = 0; i < PLAIN_BLOCK; i++) {
        signed char byte = (signed char)text[i];
        suspect |= (guchar)(((byte < ' ') & (byte != '\n') & (byte != '\r') & (byte != '\t')) |
                            ((byte == '&') & (text[i + 1] == '#')));
    }
    return suspect == 0;
}

/* Replaces `out` with the next `wanted` bytes or so, made legal. FALSE if they are the last. */
static gboolean next_legal_chunk(TextSource *source, gsize wanted, GString *out)
{
    gsize available = 0;
    const char *text = text_peek(source, wanted + LONGEST_REFERENCE, &available);
    gboolean more = available >= wanted + LONGEST_REFERENCE;
    gsize end = more ? wanted : available;
    gsize copied = 0;
    gsize at = 0;
    g_string_truncate(out, 0);
    while (at < end) {
        if (at + PLAIN_BLOCK <= end && is_plain_block(text + at)) {
            at += PLAIN_BLOCK;
            continue;
        }
        for (gsize stop = MIN(at + PLAIN_BLOCK, end), width = 0; at < stop; at += width) {
            width = 1;
            if ((signed char)text[at] > '&')
                continue;
            gunichar code = read_character(text + at, available - at, &width);
            if (is_allowed(code))
                continue;
            g_string_append_len(out, text + copied, (gssize)(at - copied));
            g_string_append_unichar(out,
                                    code < ' ' ? CONTROL_SYMBOLS + code : REPLACEMENT_CHARACTER);
            copied = at + width;
        }
    }
    g_string_append_len(out, text + copied, (gssize)(at - copied));
    text_skip(source, at);
    return more;
}

/* A declaration that can be read as ASCII is not in UTF-16, whatever it says: .NET writes such. */
static void apply_declared_encoding(TextSource *source)
{
    gsize length = 0;
    const char *text = text_peek(source, LONGEST_DECLARATION, &length);
    if (!g_str_has_prefix(text, "<?xml"))
        return;
    const char *end = g_strstr_len(text, LONGEST_DECLARATION, "?>");
    const char *key = end != NULL ? g_strstr_len(text, end - text, "encoding") : NULL;
    if (key == NULL)
        return;
    const char *value = key + strlen("encoding");
    value += strspn(value, " =\"'");
    g_autofree char *name = g_ascii_strup(value, (gssize)strcspn(value, "\"'?"));
    if (name[0] != '\0' && name[0] != 'U' && strcmp(name, "ASCII") != 0)
        text_set_encoding(source, name);
}

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon != NULL ? colon + 1 : name;
}

static void refuse(Stream *stream, const char *why)
{
    stream->refusal = why;
    XML_StopParser(stream->parser, XML_FALSE);
}

static void note_tag(Stream *stream)
{
    if (stream->handlers->leaf != NULL)
        stream->last_tag_end =
            XML_GetCurrentByteIndex(stream->parser) + XML_GetCurrentByteCount(stream->parser);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    Stream *stream = data;
    note_tag(stream);
    if (++stream->depth > XML_DEPTH_LIMIT)
        refuse(stream, "the XML nests deeper than the limit of 1,000 elements");
    else if (stream->handlers->start != NULL)
        stream->handlers->start(stream->data, local_name(name), attributes);
}

static void on_end(void *data, const char *name)
{
    Stream *stream = data;
    if (stream->refusal != NULL)
        return;
    note_tag(stream);
    if (stream->handlers->end != NULL)
        stream->handlers->end(stream->data, local_name(name));
    if (--stream->depth > 0)
        return;
    int offset = 0;
    int size = 0;
    const char *held = XML_GetInputContext(stream->parser, &offset, &size);
    offset += XML_GetCurrentByteCount(stream->parser);
    stream->after_root = g_string_new_len(held + offset, size - offset);
    XML_StopParser(stream->parser, XML_FALSE);
}

static void on_text(void *data, const char *text, int length)
{
    Stream *stream = data;
    stream->handlers->text(stream->data, text, (gsize)length);
}

static void on_entity(void *data, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED int is_parameter,
                      G_GNUC_UNUSED const char *value, G_GNUC_UNUSED int length,
                      G_GNUC_UNUSED const char *base, G_GNUC_UNUSED const char *system_id,
                      G_GNUC_UNUSED const char *public_id, G_GNUC_UNUSED const char *notation)
{
    refuse(data, "the XML declares an entity, which proctor does not read");
}

static gboolean feed(Stream *stream, const char *text, const char *end, gboolean is_last)
{
    stream->fed += end - text;
    return XML_Parse(stream->parser, text, (int)(end - text), is_last) == XML_STATUS_OK;
}

/* Leaves are taken past expat only where it has just seen a tag end, so never in a comment, in
 * CDATA or outside the root. */
static gboolean feed_chunk(Stream *stream, GString *chunk, gboolean is_last)
{
    char *text = chunk->str, *end = text + chunk->len;
    const char *leaf = stream->handlers->leaf;
    for (char *from = text, *start; leaf != NULL && (start = xml_leaf_find(from, leaf)) != NULL;) {
        if (!feed(stream, text, start, FALSE)) {
            if (stream->after_root != NULL)
                g_string_append_len(stream->after_root, start, end - start);
            return FALSE;
        }
        text = start;
        if (stream->last_tag_end != stream->fed)
            break;
        text = from = xml_leaf_take(start, stream->handlers, stream->data, &stream->skimmed_lines);
    }
    return feed(stream, text, end, is_last);
}

static void parse(Stream *stream, TextSource *source)
{
    g_autoptr(GString) chunk = g_string_new(NULL);
    gint64 parsed = 0;
    gboolean more = TRUE;
    while (more) {
        /* expat starts an unfinished tag again with each chunk; growing keeps that linear. */
        gint64 growth = MIN(stream->fed - parsed, XML_TAG_LIMIT - (stream->fed - parsed));
        more = next_legal_chunk(source, (gsize)MAX(growth, CHUNK_BYTES), chunk);
        if (!feed_chunk(stream, chunk, !more))
            return;
        parsed = MAX(parsed, XML_GetCurrentByteIndex(stream->parser));
        if (stream->fed - parsed > XML_TAG_LIMIT) {
            stream->refusal = "the XML has a tag longer than the limit of 64 MiB";
            return;
        }
    }
}

static XmlOutcome explain(const Stream *stream, GError **error)
{
    if (stream->refusal != NULL) {
        diag_set(error, "%s", stream->refusal);
        diag_next(error, "check that this is the file you meant, as its tool wrote it");
        return XML_REFUSED;
    }
    enum XML_Error code = XML_GetErrorCode(stream->parser);
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
        code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION) {
        diag_set(error, "the XML stops midway");
        diag_next(error, "check that the file was written to its end");
        return XML_CUT_SHORT;
    }
    diag_set(error, "the XML is malformed: %s", XML_ErrorString(code));
    diag_next(error, "look at the file at that line");
    return XML_MALFORMED;
}

XmlOutcome xml_stream(TextSource *source, const XmlHandlers *handlers, gpointer data,
                      GError **error)
{
    gsize length = 0;
    text_skip(source, strspn(text_peek(source, CHUNK_BYTES, &length), " \t\r\n"));
    apply_declared_encoding(source);
    gint64 lines_before = text_line_number(source) - 1;

    Stream stream = {.parser = XML_ParserCreate("UTF-8"), .handlers = handlers, .data = data};
    XML_SetUserData(stream.parser, &stream);
    XML_SetElementHandler(stream.parser, on_start, on_end);
    XML_SetEntityDeclHandler(stream.parser, on_entity);
    if (handlers->text != NULL)
        XML_SetCharacterDataHandler(stream.parser, on_text);
    parse(&stream, source);

    XmlOutcome outcome = XML_WHOLE;
    if (stream.after_root != NULL) {
        text_unread(source, stream.after_root->str, stream.after_root->len);
        g_string_free(stream.after_root, TRUE);
    } else if (!text_check(source, error)) {
        outcome = XML_REFUSED;
    } else {
        outcome = explain(&stream, error);
        diag_at(error, "%s:%" G_GINT64_FORMAT, text_origin(source),
                lines_before + stream.skimmed_lines +
                    (gint64)XML_GetCurrentLineNumber(stream.parser));
    }
    XML_ParserFree(stream.parser);
    return outcome;
}
