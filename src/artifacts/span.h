/* span.h: borrowed bytes that cannot be read out of bounds. The readers touch bytes no other way.
 */
#ifndef ARTIFACTS_SPAN_H
#define ARTIFACTS_SPAN_H

#include <glib.h>
#include <string.h>

enum {
    SPAN_LONGEST_NAME = 4096,
};

/* NULL `data` stands for a part that was out of bounds, and so does every part of that. */
typedef struct {
    const guint8 *data;
    gsize size;
} Span;

static inline Span span_part(Span span, guint64 offset, guint64 size)
{
    if (span.data == NULL || offset > span.size || size > span.size - offset)
        return (Span){0};
    return (Span){span.data + offset, (gsize)size};
}

static inline Span span_from(Span span, guint64 offset)
{
    return span_part(span, offset, span.size - offset);
}

/* An unsigned number of up to 8 bytes; 0 if it is out of bounds. */
static inline guint64 span_number(Span span, guint64 offset, guint width, gboolean big_endian)
{
    Span bytes = span_part(span, offset, width);
    guint64 value = 0;
    for (gsize i = 0; i < bytes.size; i++)
        value = value << 8 | bytes.data[big_endian ? i : bytes.size - 1 - i];
    return value;
}

static inline guint32 span_u8(Span span, guint64 offset)
{
    return (guint32)span_number(span, offset, 1, FALSE);
}

static inline guint32 span_u16(Span span, guint64 offset)
{
    return (guint32)span_number(span, offset, 2, FALSE);
}

static inline guint32 span_u32(Span span, guint64 offset)
{
    return (guint32)span_number(span, offset, 4, FALSE);
}

static inline gboolean span_starts_with(Span span, const char *text)
{
    Span start = span_part(span, 0, strlen(text));
    return start.data != NULL && memcmp(start.data, text, start.size) == 0;
}

/* The name at `offset`, borrowed; NULL unless a NUL ends it soon enough. */
static inline const char *span_name(Span span, guint64 offset)
{
    Span rest = span_from(span, offset);
    if (rest.data == NULL || memchr(rest.data, 0, MIN(rest.size, SPAN_LONGEST_NAME)) == NULL)
        return NULL;
    return (const char *)rest.data;
}

#endif
