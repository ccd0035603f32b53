#include "artifacts/elf.h"

#include "base/diag.h"

enum {
    IDENTITY_SIZE = 16,
    TYPE_PROGRAM = 2,
    TYPE_SHARED = 3,
    SEGMENT_LOAD = 1,
    SEGMENT_DYNAMIC = 2,
    TAG_END = 0,
    TAG_NEEDED = 1,
    TAG_STRINGS = 5,
    TAG_STRINGS_SIZE = 10,
};

/* Sizes and offsets, which differ between 32 and 64 bits. */
typedef struct {
    guint word, header_size;
    guint segments_at, sections_at, counts_at;
    guint segment_size, offset_at, address_at, size_at;
} Layout;

static const Layout layouts[] = {
    {4, 52, 28, 32, 42, 32, 4, 8, 16},
    {8, 64, 32, 40, 54, 56, 8, 16, 32},
};

typedef struct {
    Image *image;
    const Layout *layout;
    gboolean big_endian;
    Span segments;
} Elf;

typedef struct {
    guint64 type, offset, address, size;
} Segment;

static guint64 half_at(const Elf *elf, Span span, guint64 offset)
{
    return span_number(span, offset, 2, elf->big_endian);
}

static guint64 word_at(const Elf *elf, Span span, guint64 offset)
{
    return span_number(span, offset, elf->layout->word, elf->big_endian);
}

/* FALSE after the last one. */
static gboolean segment_at(const Elf *elf, guint64 index, Segment *segment)
{
    const Layout *layout = elf->layout;
    Span row = span_part(elf->segments, index * layout->segment_size, layout->segment_size);
    *segment = (Segment){
        .type = span_number(row, 0, 4, elf->big_endian),
        .offset = word_at(elf, row, layout->offset_at),
        .address = word_at(elf, row, layout->address_at),
        .size = word_at(elf, row, layout->size_at),
    };
    return row.data != NULL;
}

static gboolean read_headers(Elf *elf, GError **error)
{
    Span header;
    if (!image_read(elf->image, 0, IDENTITY_SIZE, "its header", &header, error))
        return FALSE;
    guint32 bits = span_u8(header, 4), order = span_u8(header, 5);
    if (bits < 1 || bits > 2 || order < 1 || order > 2)
        return image_damaged(error, "its header has an unknown word size or byte order");
    const Layout *layout = elf->layout = &layouts[bits - 1];
    elf->big_endian = order == 2;
    if (!image_read(elf->image, 0, layout->header_size, "its header", &header, error))
        return FALSE;
    guint64 type = half_at(elf, header, IDENTITY_SIZE);
    if (type != TYPE_PROGRAM && type != TYPE_SHARED)
        return diag_set(error, "the file is an ELF object or core file, not a program or library");
    Span counts = span_from(header, layout->counts_at);
    guint64 segment_count = half_at(elf, counts, 2);
    if (half_at(elf, counts, 0) != layout->segment_size || segment_count == 0)
        return image_damaged(error, "it has no usable program headers");
    return image_read(elf->image, word_at(elf, header, layout->segments_at),
                      segment_count * layout->segment_size, "its program headers", &elf->segments,
                      error) &&
           image_holds(elf->image, word_at(elf, header, layout->sections_at),
                       half_at(elf, counts, 4) * half_at(elf, counts, 6), "its section table",
                       error);
}

static guint64 dynamic_value(const Elf *elf, Span dynamic, guint64 tag)
{
    guint64 word = elf->layout->word;
    for (guint64 at = 0; word_at(elf, dynamic, at) != TAG_END; at += 2 * word) {
        if (word_at(elf, dynamic, at) == tag)
            return word_at(elf, dynamic, at + word);
    }
    return 0;
}

/* Where the string table lies in the file. */
static gboolean find_strings(const Elf *elf, Span dynamic, Segment *strings)
{
    guint64 address = dynamic_value(elf, dynamic, TAG_STRINGS);
    for (guint64 i = 0; segment_at(elf, i, strings); i++) {
        guint64 skipped = address - strings->address;
        if (strings->type == SEGMENT_LOAD && address >= strings->address &&
            skipped < strings->size) {
            strings->offset += skipped;
            strings->size =
                MIN(strings->size - skipped, dynamic_value(elf, dynamic, TAG_STRINGS_SIZE));
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean read_needed(const Elf *elf, Span dynamic, Binary *binary, GError **error)
{
    Segment strings;
    gboolean has_strings = find_strings(elf, dynamic, &strings);
    guint64 word = elf->layout->word;
    for (guint64 at = 0; word_at(elf, dynamic, at) != TAG_END; at += 2 * word) {
        if (word_at(elf, dynamic, at) != TAG_NEEDED)
            continue;
        guint64 offset = word_at(elf, dynamic, at + word);
        Span name = {0};
        if (has_strings && offset < strings.size &&
            !image_read(elf->image, strings.offset + offset,
                        MIN(strings.size - offset, SPAN_LONGEST_NAME), "a name", &name, error))
            return FALSE;
        if (!binary_add_name(binary, NAMES_LIBRARIES, span_name(name, 0), error))
            return FALSE;
    }
    return TRUE;
}

gboolean elf_read(Image *image, Binary *binary, GError **error)
{
    Elf elf = {.image = image, .layout = &layouts[0]};
    binary->format = BINARY_ELF;
    if (!read_headers(&elf, error))
        return FALSE;
    Segment segment, dynamic = {0};
    for (guint64 i = 0; segment_at(&elf, i, &segment); i++) {
        if (segment.size > 0 &&
            !image_holds(image, segment.offset, segment.size, "a segment", error))
            return FALSE;
        if (segment.type == SEGMENT_DYNAMIC)
            dynamic = segment;
    }
    Span entries;
    return dynamic.size == 0 ||
           (image_read(image, dynamic.offset, dynamic.size, "a segment", &entries, error) &&
            read_needed(&elf, entries, binary, error));
}
