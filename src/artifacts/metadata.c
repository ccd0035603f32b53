#include "artifacts/metadata.h"

/* What a column holds. */
enum {
    COLUMN_NONE,
    U16,
    U32,
    STRING,
    GUID,
    BLOB,
    TYPE_DEF_OR_REF,
    HAS_CONSTANT,
    HAS_CUSTOM_ATTRIBUTE,
    HAS_FIELD_MARSHAL,
    HAS_DECL_SECURITY,
    MEMBER_REF_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    CUSTOM_ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD_DEF,
    FIRST_INDEX,
};

#define INDEX(table) (FIRST_INDEX + TABLE_##table)

enum {
    NO_TABLE = TABLE_COUNT,
    MOST_ROOT_SIZE = 2048, /* The version's text, and the list of streams. */
    TABLES_HEADER_SIZE = 24,
    FLAG_EXTRA_DATA = 0x40,
    MOST_ROWS = 0xffffff,
};

static const guint8 columns[TABLE_COUNT][METADATA_MOST_COLUMNS] = {
    [TABLE_MODULE] = {U16, STRING, GUID, GUID, GUID},
    [TABLE_TYPE_REF] = {RESOLUTION_SCOPE, STRING, STRING},
    [TABLE_TYPE_DEF] = {U32, STRING, STRING, TYPE_DEF_OR_REF, INDEX(FIELD), INDEX(METHOD_DEF)},
    [TABLE_FIELD_PTR] = {INDEX(FIELD)},
    [TABLE_FIELD] = {U16, STRING, BLOB},
    [TABLE_METHOD_PTR] = {INDEX(METHOD_DEF)},
    [TABLE_METHOD_DEF] = {U32, U16, U16, STRING, BLOB, INDEX(PARAM)},
    [TABLE_PARAM_PTR] = {INDEX(PARAM)},
    [TABLE_PARAM] = {U16, U16, STRING},
    [TABLE_INTERFACE_IMPL] = {INDEX(TYPE_DEF), TYPE_DEF_OR_REF},
    [TABLE_MEMBER_REF] = {MEMBER_REF_PARENT, STRING, BLOB},
    [TABLE_CONSTANT] = {U16, HAS_CONSTANT, BLOB},
    [TABLE_CUSTOM_ATTRIBUTE] = {HAS_CUSTOM_ATTRIBUTE, CUSTOM_ATTRIBUTE_TYPE, BLOB},
    [TABLE_FIELD_MARSHAL] = {HAS_FIELD_MARSHAL, BLOB},
    [TABLE_DECL_SECURITY] = {U16, HAS_DECL_SECURITY, BLOB},
    [TABLE_CLASS_LAYOUT] = {U16, U32, INDEX(TYPE_DEF)},
    [TABLE_FIELD_LAYOUT] = {U32, INDEX(FIELD)},
    [TABLE_STAND_ALONE_SIG] = {BLOB},
    [TABLE_EVENT_MAP] = {INDEX(TYPE_DEF), INDEX(EVENT)},
    [TABLE_EVENT_PTR] = {INDEX(EVENT)},
    [TABLE_EVENT] = {U16, STRING, TYPE_DEF_OR_REF},
    [TABLE_PROPERTY_MAP] = {INDEX(TYPE_DEF), INDEX(PROPERTY)},
    [TABLE_PROPERTY_PTR] = {INDEX(PROPERTY)},
    [TABLE_PROPERTY] = {U16, STRING, BLOB},
    [TABLE_METHOD_SEMANTICS] = {U16, INDEX(METHOD_DEF), HAS_SEMANTICS},
    [TABLE_METHOD_IMPL] = {INDEX(TYPE_DEF), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},
    [TABLE_MODULE_REF] = {STRING},
    [TABLE_TYPE_SPEC] = {BLOB},
    [TABLE_IMPL_MAP] = {U16, MEMBER_FORWARDED, STRING, INDEX(MODULE_REF)},
    [TABLE_FIELD_RVA] = {U32, INDEX(FIELD)},
    [TABLE_ENC_LOG] = {U32, U32},
    [TABLE_ENC_MAP] = {U32},
    [TABLE_ASSEMBLY] = {U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING},
    [TABLE_ASSEMBLY_PROCESSOR] = {U32},
    [TABLE_ASSEMBLY_OS] = {U32, U32, U32},
    [TABLE_ASSEMBLY_REF] = {U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB},
    [TABLE_ASSEMBLY_REF_PROCESSOR] = {U32, INDEX(ASSEMBLY_REF)},
    [TABLE_ASSEMBLY_REF_OS] = {U32, U32, U32, INDEX(ASSEMBLY_REF)},
    [TABLE_FILE] = {U32, STRING, BLOB},
    [TABLE_EXPORTED_TYPE] = {U32, U32, STRING, STRING, IMPLEMENTATION},
    [TABLE_MANIFEST_RESOURCE] = {U32, U32, STRING, IMPLEMENTATION},
    [TABLE_NESTED_CLASS] = {INDEX(TYPE_DEF), INDEX(TYPE_DEF)},
    [TABLE_GENERIC_PARAM] = {U16, U16, TYPE_OR_METHOD_DEF, STRING},
    [TABLE_METHOD_SPEC] = {METHOD_DEF_OR_REF, BLOB},
    [TABLE_GENERIC_PARAM_CONSTRAINT] = {INDEX(GENERIC_PARAM), TYPE_DEF_OR_REF},
};

/* The low bits of a coded index choose one of these tables. */
typedef struct {
    guint8 count;
    guint8 tables[22];
} Coding;

#define CODING(...)                      \
    {                                    \
        sizeof((guint8[]){__VA_ARGS__}), \
        {                                \
            __VA_ARGS__                  \
        }                                \
    }

static const Coding codings[FIRST_INDEX] = {
    [TYPE_DEF_OR_REF] = CODING(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC),
    [HAS_CONSTANT] = CODING(TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY),
    [HAS_CUSTOM_ATTRIBUTE] = CODING(
        TABLE_METHOD_DEF, TABLE_FIELD, TABLE_TYPE_REF, TABLE_TYPE_DEF, TABLE_PARAM,
        TABLE_INTERFACE_IMPL, TABLE_MEMBER_REF, TABLE_MODULE, TABLE_DECL_SECURITY, TABLE_PROPERTY,
        TABLE_EVENT, TABLE_STAND_ALONE_SIG, TABLE_MODULE_REF, TABLE_TYPE_SPEC, TABLE_ASSEMBLY,
        TABLE_ASSEMBLY_REF, TABLE_FILE, TABLE_EXPORTED_TYPE, TABLE_MANIFEST_RESOURCE,
        TABLE_GENERIC_PARAM, TABLE_GENERIC_PARAM_CONSTRAINT, TABLE_METHOD_SPEC),
    [HAS_FIELD_MARSHAL] = CODING(TABLE_FIELD, TABLE_PARAM),
    [HAS_DECL_SECURITY] = CODING(TABLE_TYPE_DEF, TABLE_METHOD_DEF, TABLE_ASSEMBLY),
    [MEMBER_REF_PARENT] =
        CODING(TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD_DEF, TABLE_TYPE_SPEC),
    [HAS_SEMANTICS] = CODING(TABLE_EVENT, TABLE_PROPERTY),
    [METHOD_DEF_OR_REF] = CODING(TABLE_METHOD_DEF, TABLE_MEMBER_REF),
    [MEMBER_FORWARDED] = CODING(TABLE_FIELD, TABLE_METHOD_DEF),
    [IMPLEMENTATION] = CODING(TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE),
    [CUSTOM_ATTRIBUTE_TYPE] =
        CODING(NO_TABLE, NO_TABLE, TABLE_METHOD_DEF, TABLE_MEMBER_REF, NO_TABLE),
    [RESOLUTION_SCOPE] = CODING(TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF),
    [TYPE_OR_METHOD_DEF] = CODING(TABLE_TYPE_DEF, TABLE_METHOD_DEF),
};

static guint tag_bits(const Coding *coding)
{
    return g_bit_storage(coding->count - 1U);
}

static guint column_width(const Metadata *metadata, guint8 column, guint32 heap_flags)
{
    if (column <= U32)
        return column * 2U;
    if (column <= BLOB)
        return heap_flags & 1U << (column - STRING) ? 4 : 2;
    if (column >= FIRST_INDEX)
        return metadata->tables[column - FIRST_INDEX].rows > G_MAXUINT16 ? 4 : 2;
    const Coding *coding = &codings[column];
    for (guint i = 0; i < coding->count; i++) {
        if (coding->tables[i] != NO_TABLE &&
            metadata->tables[coding->tables[i]].rows > (guint32)G_MAXUINT16 >> tag_bits(coding))
            return 4;
    }
    return 2;
}

static gboolean lay_out_tables(Metadata *metadata, Span stream, GError **error)
{
    guint32 heap_flags = span_u8(stream, 6);
    guint64 present = span_number(stream, 8, 8, FALSE);
    if (present >> TABLE_COUNT != 0)
        return image_damaged(error, "its metadata has tables of an unknown kind");
    guint64 at = TABLES_HEADER_SIZE;
    for (Table kind = 0; kind < TABLE_COUNT; kind++) {
        if (present >> kind & 1) {
            metadata->tables[kind].rows = span_u32(stream, at);
            at += 4;
        }
    }
    at += heap_flags & FLAG_EXTRA_DATA ? 4 : 0;
    for (Table kind = 0; kind < TABLE_COUNT; kind++) {
        MetadataTable *table = &metadata->tables[kind];
        for (guint i = 0; i < METADATA_MOST_COLUMNS; i++)
            table->offsets[i + 1] =
                (guint8)(table->offsets[i] + column_width(metadata, columns[kind][i], heap_flags));
        table->bytes =
            span_part(stream, at, (guint64)table->rows * table->offsets[METADATA_MOST_COLUMNS]);
        if (table->bytes.data == NULL || table->rows > MOST_ROWS)
            return image_damaged(error, "its metadata tables do not fit their stream");
        at += table->bytes.size;
    }
    return metadata->tables[TABLE_MODULE].rows > 0 ||
           image_damaged(error, "its metadata describes no module");
}

gboolean metadata_open(Metadata *metadata, Image *image, Extent whole, GError **error)
{
    static const char what[] = "its metadata";
    *metadata = (Metadata){.image = image};
    Span root;
    if (!image_read(image, whole.offset, MIN(whole.size, MOST_ROOT_SIZE), what, &root, error))
        return FALSE;
    if (!span_starts_with(root, "BSJB"))
        return image_damaged(error, "its metadata has no signature");
    guint64 at = 16 + (guint64)span_u32(root, 12);
    guint32 stream_count = span_u16(root, at + 2);
    at += 4;
    Extent tables = {0}, strings = {0};
    for (guint32 i = 0; i < stream_count; i++) {
        const char *name = span_name(root, at + 8);
        Extent stream = {whole.offset + span_u32(root, at), span_u32(root, at + 4)};
        if (name == NULL || stream.offset + stream.size > whole.offset + whole.size)
            return image_damaged(error, "a stream lies outside its metadata");
        if (strcmp(name, "#~") == 0 || strcmp(name, "#-") == 0)
            tables = stream;
        else if (strcmp(name, "#Strings") == 0)
            strings = stream;
        else if (strcmp(name, "#Blob") == 0)
            metadata->blobs = stream;
        at += 8 + (strlen(name) + 4) / 4 * 4;
    }
    if (tables.size == 0 || strings.size == 0)
        return image_damaged(error, "its metadata lacks the tables or their names");
    Span table_bytes;
    return image_read(image, strings.offset, strings.size, what, &metadata->strings, error) &&
           image_read(image, tables.offset, tables.size, what, &table_bytes, error) &&
           lay_out_tables(metadata, table_bytes, error);
}

guint32 metadata_number(const Metadata *metadata, Row row, guint column)
{
    if (row.number == 0)
        return 0;
    const MetadataTable *table = &metadata->tables[row.table];
    guint64 start = (guint64)(row.number - 1) * table->offsets[METADATA_MOST_COLUMNS];
    return (guint32)span_number(table->bytes, start + table->offsets[column],
                                table->offsets[column + 1] - table->offsets[column], FALSE);
}

Row metadata_row(const Metadata *metadata, Row row, guint column)
{
    guint32 value = metadata_number(metadata, row, column);
    guint8 kind = columns[row.table][column];
    if (kind >= FIRST_INDEX)
        return (Row){(Table)(kind - FIRST_INDEX), value};
    const Coding *coding = &codings[kind];
    guint bits = tag_bits(coding);
    guint32 tag = value & ((1U << bits) - 1);
    if (tag >= coding->count || coding->tables[tag] == NO_TABLE)
        return (Row){0};
    return (Row){(Table)coding->tables[tag], value >> bits};
}

const char *metadata_name(const Metadata *metadata, Row row, guint column)
{
    return span_name(metadata->strings, metadata_number(metadata, row, column));
}

Span metadata_sized(Span bytes)
{
    guint32 first = span_u8(bytes, 0);
    if (first >= 0xe0)
        return (Span){0};
    guint width = first < 0x80 ? 1 : first < 0xc0 ? 2 : 4;
    guint64 mask = width == 1 ? 0x7f : width == 2 ? 0x3fff : 0x1fffffff;
    return span_part(bytes, width, span_number(bytes, 0, width, TRUE) & mask);
}

Span metadata_blob(const Metadata *metadata, Row row, guint column)
{
    Extent heap = metadata->blobs;
    guint64 index = metadata_number(metadata, row, column);
    Span start = {0};
    if (index < heap.size)
        image_read(metadata->image, heap.offset + index, MIN(heap.size - index, SPAN_LONGEST_NAME),
                   "its metadata", &start, NULL);
    return metadata_sized(start);
}
