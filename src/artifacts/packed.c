/* The format: a header, the names of types, a hash and a position for each entry, the offset of the
 * data, the entries' names, and the data. */
#include "artifacts/packed.h"

static const guint32 MAGIC = 0xbeefcace;

enum {
    /* Holds the header and the types. The data can be large, and is never read. */
    FIRST_READ_SIZE = 64 << 10,
};

/* Takes text with a length of 7 bits a byte from the front of `rest`. */
static Span take_text(Span *rest)
{
    guint64 size = 0;
    guint at = 0;
    for (gboolean more = TRUE; more && at < 5; at++) {
        size |= (guint64)(span_u8(*rest, at) & 0x7f) << 7 * at;
        more = span_u8(*rest, at) >= 0x80;
    }
    Span text = span_part(*rest, at, size);
    *rest = span_from(*rest, at + size);
    return text;
}

static gboolean add_entry(Span utf16, Binary *binary, GError **error)
{
    g_autofree char *name = NULL;
    if (utf16.data != NULL && utf16.size <= SPAN_LONGEST_NAME) {
        gunichar2 units[SPAN_LONGEST_NAME / 2];
        for (gsize i = 0; i < utf16.size / 2; i++)
            units[i] = (gunichar2)span_u16(utf16, 2 * i);
        name = g_utf16_to_utf8(units, (glong)(utf16.size / 2), NULL, NULL, NULL);
    }
    return binary_add_name(binary, NAMES_PACKED, name, error);
}

gboolean packed_read(Image *image, guint64 offset, guint64 size, Binary *binary, GError **error)
{
    Span start;
    if (!image_read(image, offset, MIN(size, FIRST_READ_SIZE), "a resource", &start, error))
        return FALSE;
    if (span_u32(start, 0) != MAGIC)
        return TRUE;
    Span rest = span_from(start, 12 + (guint64)span_u32(start, 8));
    guint64 count = span_u32(rest, 4);
    guint32 type_count = span_u32(rest, 8);
    rest = span_from(rest, 12);
    for (guint32 i = 0; i < type_count && rest.data != NULL; i++)
        take_text(&rest);

    guint64 positions_at = (start.size - rest.size + 7) / 8 * 8 + 4 * count;
    guint64 names_at = positions_at + 4 * count + 4;
    Span positions = {0}, names;
    if (rest.data != NULL && names_at <= size &&
        !image_read(image, offset + positions_at, 4 * count + 4, "a resource", &positions, error))
        return FALSE;
    guint64 data_at = span_u32(positions, 4 * count);
    if (data_at < names_at || data_at > size)
        return image_damaged(error, "the index of its .g.resources does not fit that resource");
    if (!image_read(image, offset + names_at, data_at - names_at, "a resource", &names, error))
        return FALSE;
    for (guint64 i = 0; i < count; i++) {
        Span entry = span_from(names, span_u32(positions, 4 * i));
        if (!add_entry(take_text(&entry), binary, error))
            return FALSE;
    }
    return TRUE;
}
