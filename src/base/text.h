/* text.h: a file or bytes as UTF-8 text: whole, by lines, or in chunks.
 *
 * A byte order mark is dropped, and UTF-16 that has one is converted. In a text whose lines all end
 * in a lone CR, each reads as LF. Other bytes pass unchanged, so the text is valid UTF-8 only if
 * the input was. An error's place is the path or `origin`. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <glib.h>

enum {
    TEXT_SMALL_FILE_LIMIT = 16 << 20, /* A fitting `limit` for a file that a person wrote. */
    TEXT_LINE_LIMIT = 16 << 20,
};

/* The whole file, with CRLF as LF and a NUL after it. More than `limit` bytes is an error.
 * `length` may be NULL. */
char *text_read_file(const char *path, gsize limit, gsize *length, GError **error);

/* Reads input of any size in bounded memory. What it returns is good until the next call. */
typedef struct TextSource TextSource;

TextSource *text_open(const char *path, GError **error);
/* Borrows `bytes` until it is closed. */
TextSource *text_open_bytes(const char *bytes, gsize length, const char *origin);
void text_close(TextSource *source); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextSource, text_close)

/* A failed read looks like the end of the input: ask afterwards whether there was one. */
gboolean text_check(const TextSource *source, GError **error);

const char *text_origin(const TextSource *source);
/* The line, from 1, that the next unread byte is on. */
gint64 text_line_number(const TextSource *source);

typedef struct {
    char *text; /* Without its LF or CRLF, and with a NUL after it. The caller may change it. */
    gsize length;
    gboolean ended;    /* FALSE for a last line that has no line end. */
    gboolean too_long; /* Only its first TEXT_LINE_LIMIT bytes are here. */
} TextLine;

/* FALSE at the end of the input. */
gboolean text_next_line(TextSource *source, TextLine *line);

/* The unread text, with a NUL after it: at least `wanted` bytes, unless the input ends first. */
const char *text_peek(TextSource *source, gsize wanted, gsize *length);
/* Consumes bytes that text_peek() has shown. */
void text_skip(TextSource *source, gsize length);
/* Puts `text`, which is not the source's own memory, before the unread text. */
void text_unread(TextSource *source, const char *text, gsize length);

/* Converts the unread text from `encoding`, unless a byte order mark or an earlier call has
 * settled it. FALSE if the encoding is unknown. */
gboolean text_set_encoding(TextSource *source, const char *encoding);

#endif
