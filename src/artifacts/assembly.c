#include "artifacts/assembly.h"

#include "artifacts/metadata.h"
#include "artifacts/packed.h"

/* Columns. TypeDef and TypeRef have their names in the same ones. */
enum {
    TYPE_NAME = 1,
    TYPE_NAMESPACE = 2,
    TYPE_DEF_METHODS = 5,
    MEMBER_REF_CLASS = 0,
    ATTRIBUTE_PARENT = 0,
    ATTRIBUTE_CONSTRUCTOR = 1,
    ATTRIBUTE_VALUE = 2,
    MODULE_REF_NAME = 0,
    ASSEMBLY_REF_NAME = 6,
    RESOURCE_OFFSET = 0,
    RESOURCE_NAME = 2,
    RESOURCE_IMPLEMENTATION = 3,
};

static gboolean exists(const Metadata *metadata, Row row)
{
    return row.number > 0 && row.number <= metadata->tables[row.table].rows;
}

static gboolean add_column(const Metadata *metadata, Table table, guint column, Binary *binary,
                           NameList list, GError **error)
{
    guint32 previous = 0;
    for (Row row = {table, 1}; exists(metadata, row); row.number++) {
        guint32 index = metadata_number(metadata, row, column);
        if (index != previous &&
            !binary_add_name(binary, list, metadata_name(metadata, row, column), error))
            return FALSE;
        previous = index;
    }
    return TRUE;
}

/* Each type owns the methods from its first to the next type's first. */
static Row owner_of_method(const Metadata *metadata, guint32 method)
{
    guint32 low = 0;
    for (guint32 high = metadata->tables[TABLE_TYPE_DEF].rows; low < high;) {
        guint32 middle = low + (high - low + 1) / 2;
        if (metadata_number(metadata, (Row){TABLE_TYPE_DEF, middle}, TYPE_DEF_METHODS) <= method)
            low = middle;
        else
            high = middle - 1;
    }
    return (Row){TABLE_TYPE_DEF, low};
}

/* The name of an attribute's type if that is in System.Runtime.Versioning, or else NULL. */
static const char *versioning_attribute(const Metadata *metadata, Row attribute)
{
    Row constructor = metadata_row(metadata, attribute, ATTRIBUTE_CONSTRUCTOR);
    if (!exists(metadata, constructor))
        return NULL;
    Row type = constructor.table == TABLE_METHOD_DEF
                   ? owner_of_method(metadata, constructor.number)
                   : metadata_row(metadata, constructor, MEMBER_REF_CLASS);
    if ((type.table != TABLE_TYPE_DEF && type.table != TABLE_TYPE_REF) ||
        g_strcmp0(metadata_name(metadata, type, TYPE_NAMESPACE), "System.Runtime.Versioning") != 0)
        return NULL;
    return metadata_name(metadata, type, TYPE_NAME);
}

/* NULL unless the attribute's first argument reads as text. */
static char *text_argument(const Metadata *metadata, Row attribute)
{
    Span value = metadata_blob(metadata, attribute, ATTRIBUTE_VALUE);
    Span text = metadata_sized(span_from(value, 2));
    if (span_u16(value, 0) != 1 || text.size == 0)
        return NULL;
    return g_utf8_make_valid((const char *)text.data, (gssize)text.size);
}

static void read_target(const Metadata *metadata, Binary *binary)
{
    for (Row row = {TABLE_CUSTOM_ATTRIBUTE, 1}; exists(metadata, row); row.number++) {
        if (metadata_row(metadata, row, ATTRIBUTE_PARENT).table != TABLE_ASSEMBLY)
            continue;
        const char *name = versioning_attribute(metadata, row);
        if (binary->framework == NULL && g_strcmp0(name, "TargetFrameworkAttribute") == 0)
            binary->framework = text_argument(metadata, row);
        if (binary->platform == NULL && g_strcmp0(name, "TargetPlatformAttribute") == 0)
            binary->platform = text_argument(metadata, row);
    }
}

/* A resource is its size, in four bytes, and then its contents. */
static gboolean read_resource(const AssemblyParts *parts, const char *name, guint64 offset,
                              Binary *binary, GError **error)
{
    Span size = {0};
    if (offset + 4 <= parts->resources.size &&
        !image_read(parts->image, parts->resources.offset + offset, 4, "a resource", &size, error))
        return FALSE;
    if (offset + 4 + span_u32(size, 0) > parts->resources.size)
        return image_damaged(error, "a resource lies outside the space for resources");
    return !g_str_has_suffix(name, ".g.resources") ||
           packed_read(parts->image, parts->resources.offset + offset + 4, span_u32(size, 0),
                       binary, error);
}

static gboolean read_resources(const AssemblyParts *parts, const Metadata *metadata, Binary *binary,
                               GError **error)
{
    for (Row row = {TABLE_MANIFEST_RESOURCE, 1}; exists(metadata, row); row.number++) {
        if (metadata_row(metadata, row, RESOURCE_IMPLEMENTATION).number != 0)
            continue;
        const char *name = metadata_name(metadata, row, RESOURCE_NAME);
        if (!binary_add_name(binary, NAMES_RESOURCES, name, error) ||
            !read_resource(parts, name, metadata_number(metadata, row, RESOURCE_OFFSET), binary,
                           error))
            return FALSE;
    }
    return TRUE;
}

gboolean assembly_read(const AssemblyParts *parts, Binary *binary, GError **error)
{
    Metadata metadata;
    if (!metadata_open(&metadata, parts->image, parts->metadata, error))
        return FALSE;
    binary->format = metadata.tables[TABLE_ASSEMBLY].rows > 0 ? BINARY_ASSEMBLY : BINARY_MODULE;
    read_target(&metadata, binary);
    return add_column(&metadata, TABLE_ASSEMBLY_REF, ASSEMBLY_REF_NAME, binary, NAMES_ASSEMBLIES,
                      error) &&
           add_column(&metadata, TABLE_MODULE_REF, MODULE_REF_NAME, binary, NAMES_LIBRARIES,
                      error) &&
           add_column(&metadata, TABLE_TYPE_DEF, TYPE_NAMESPACE, binary, NAMES_NAMESPACES, error) &&
           read_resources(parts, &metadata, binary, error);
}
