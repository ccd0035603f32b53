#include "artifacts/pe.h"

#include "artifacts/assembly.h"

enum {
    DOS_HEADER_SIZE = 64,
    FILE_HEADER_SIZE = 24, /* With the signature. */
    SECTION_SIZE = 40,
    MAGIC_32 = 0x10b,
    MAGIC_64 = 0x20b,
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_SIGNATURE = 4,
    DIRECTORY_DELAYED_IMPORTS = 13,
    DIRECTORY_CLI = 14,
    CLI_HEADER_SIZE = 72,
    CLI_IL_ONLY = 1,
    MOST_IMPORTS = 4096,
};

typedef struct {
    Image *image;
    Span directories, sections;
} Pe;

/* Addresses are relative to where the file is loaded. */
typedef struct {
    guint32 address, size;
} Directory;

static Directory directory_at(Span span, guint64 offset)
{
    return (Directory){span_u32(span, offset), span_u32(span, offset + 4)};
}

static Directory directory(const Pe *pe, guint64 index)
{
    return directory_at(pe->directories, index * 8);
}

static gboolean read_headers(Pe *pe, GError **error)
{
    Span dos, header, optional;
    if (!image_read(pe->image, 0, DOS_HEADER_SIZE, "its header", &dos, error))
        return FALSE;
    guint64 at = span_u32(dos, 60);
    if (!image_read(pe->image, at, FILE_HEADER_SIZE, "its header", &header, error))
        return FALSE;
    if (span_u32(header, 0) != 0x4550)
        return image_damaged(error, "it starts as a PE file does, but has no PE signature");
    at += FILE_HEADER_SIZE;
    if (!image_read(pe->image, at, span_u16(header, 20), "its header", &optional, error))
        return FALSE;
    guint32 magic = span_u16(optional, 0);
    guint64 count_at = magic == MAGIC_64 ? 108 : 92;
    pe->directories =
        span_part(optional, count_at + 4, (guint64)MIN(span_u32(optional, count_at), 16) * 8);
    if ((magic != MAGIC_32 && magic != MAGIC_64) || pe->directories.data == NULL)
        return image_damaged(error, "its optional header is neither PE32 nor PE32+");
    return image_read(pe->image, at + optional.size, (guint64)span_u16(header, 6) * SECTION_SIZE,
                      "its section table", &pe->sections, error);
}

static gboolean check_whole(const Pe *pe, GError **error)
{
    for (gsize at = 0; at < pe->sections.size; at += SECTION_SIZE) {
        guint32 size = span_u32(pe->sections, at + 16);
        if (size > 0 &&
            !image_holds(pe->image, span_u32(pe->sections, at + 20), size, "a section", error))
            return FALSE;
    }
    /* This one's address is an offset in the file. */
    Directory signature = directory(pe, DIRECTORY_SIGNATURE);
    return signature.size == 0 ||
           image_holds(pe->image, signature.address, signature.size, "its signature", error);
}

/* How many bytes of a section lie at and after `address`, and their `offset` in the file. */
static guint64 locate(const Pe *pe, guint64 address, guint64 *offset)
{
    for (gsize at = 0; at < pe->sections.size; at += SECTION_SIZE) {
        guint64 start = span_u32(pe->sections, at + 12), size = span_u32(pe->sections, at + 16);
        guint64 loaded_size = span_u32(pe->sections, at + 8);
        if (address >= start && address - start < MIN(size, loaded_size > 0 ? loaded_size : size)) {
            *offset = span_u32(pe->sections, at + 20) + (address - start);
            return size - (address - start);
        }
    }
    return 0;
}

static gboolean locate_whole(const Pe *pe, Directory part, Extent *extent)
{
    extent->size = part.size;
    return locate(pe, part.address, &extent->offset) >= part.size;
}

/* Reads from `least` to `most` bytes: as many as the section has. */
static gboolean read_at(const Pe *pe, guint64 address, guint64 least, guint64 most,
                        const char *what, Span *bytes, GError **error)
{
    guint64 offset = 0;
    guint64 size = locate(pe, address, &offset);
    if (size < least)
        return image_damaged(error, "%s lies outside its sections", what);
    return image_read(pe->image, offset, MIN(size, most), what, bytes, error);
}

static gboolean read_imports(const Pe *pe, guint index, guint64 row_size, guint name_at,
                             Binary *binary, GError **error)
{
    guint64 address = directory(pe, index).address;
    /* The loader ignores the directory's size, and stops at an empty row. */
    for (guint count = 0; address != 0; count++, address += row_size) {
        Span row = {0}, name = {0};
        if (count > MOST_IMPORTS)
            return image_damaged(error, "its import table has no end");
        if (!read_at(pe, address, row_size, row_size, "its import table", &row, error))
            return FALSE;
        if (span_u32(row, name_at) == 0)
            break;
        if (!read_at(pe, span_u32(row, name_at), 1, SPAN_LONGEST_NAME, "the name of an import",
                     &name, error) ||
            !binary_add_name(binary, NAMES_LIBRARIES, span_name(name, 0), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_all_imports(const Pe *pe, Binary *binary, GError **error)
{
    return read_imports(pe, DIRECTORY_IMPORTS, 20, 12, binary, error) &&
           read_imports(pe, DIRECTORY_DELAYED_IMPORTS, 32, 4, binary, error);
}

static gboolean read_assembly(const Pe *pe, Binary *binary, GError **error)
{
    Span cli = {0};
    if (!read_at(pe, directory(pe, DIRECTORY_CLI).address, CLI_HEADER_SIZE, CLI_HEADER_SIZE,
                 "its CLI header", &cli, error))
        return FALSE;
    AssemblyParts parts = {.image = pe->image};
    if (!locate_whole(pe, directory_at(cli, 8), &parts.metadata))
        return image_damaged(error, "its metadata lies outside its sections");
    if (!locate_whole(pe, directory_at(cli, 24), &parts.resources))
        return image_damaged(error, "its resources lie outside its sections");
    if (!assembly_read(&parts, binary, error))
        return FALSE;
    /* Pure IL imports only the stub that once started the runtime. */
    return (span_u32(cli, 16) & CLI_IL_ONLY) != 0 || read_all_imports(pe, binary, error);
}

gboolean pe_read(Image *image, Binary *binary, GError **error)
{
    Pe pe = {.image = image};
    binary->format = BINARY_PE;
    if (!read_headers(&pe, error) || !check_whole(&pe, error))
        return FALSE;
    return directory(&pe, DIRECTORY_CLI).address != 0 ? read_assembly(&pe, binary, error)
                                                      : read_all_imports(&pe, binary, error);
}
