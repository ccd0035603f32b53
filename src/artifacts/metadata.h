/* metadata.h: the tables and heaps of ECMA-335, partition II, chapters 22 and 24. */
#ifndef ARTIFACTS_METADATA_H
#define ARTIFACTS_METADATA_H

#include "artifacts/image.h"

#include <glib.h>

typedef enum {
    TABLE_MODULE,
    TABLE_TYPE_REF,
    TABLE_TYPE_DEF,
    TABLE_FIELD_PTR,
    TABLE_FIELD,
    TABLE_METHOD_PTR,
    TABLE_METHOD_DEF,
    TABLE_PARAM_PTR,
    TABLE_PARAM,
    TABLE_INTERFACE_IMPL,
    TABLE_MEMBER_REF,
    TABLE_CONSTANT,
    TABLE_CUSTOM_ATTRIBUTE,
    TABLE_FIELD_MARSHAL,
    TABLE_DECL_SECURITY,
    TABLE_CLASS_LAYOUT,
    TABLE_FIELD_LAYOUT,
    TABLE_STAND_ALONE_SIG,
    TABLE_EVENT_MAP,
    TABLE_EVENT_PTR,
    TABLE_EVENT,
    TABLE_PROPERTY_MAP,
    TABLE_PROPERTY_PTR,
    TABLE_PROPERTY,
    TABLE_METHOD_SEMANTICS,
    TABLE_METHOD_IMPL,
    TABLE_MODULE_REF,
    TABLE_TYPE_SPEC,
    TABLE_IMPL_MAP,
    TABLE_FIELD_RVA,
    TABLE_ENC_LOG,
    TABLE_ENC_MAP,
    TABLE_ASSEMBLY,
    TABLE_ASSEMBLY_PROCESSOR,
    TABLE_ASSEMBLY_OS,
    TABLE_ASSEMBLY_REF,
    TABLE_ASSEMBLY_REF_PROCESSOR,
    TABLE_ASSEMBLY_REF_OS,
    TABLE_FILE,
    TABLE_EXPORTED_TYPE,
    TABLE_MANIFEST_RESOURCE,
    TABLE_NESTED_CLASS,
    TABLE_GENERIC_PARAM,
    TABLE_METHOD_SPEC,
    TABLE_GENERIC_PARAM_CONSTRAINT,
    TABLE_COUNT,
} Table;

enum {
    METADATA_MOST_COLUMNS = 9,
};

typedef struct {
    Span bytes;
    guint32 rows;
    guint8 offsets[METADATA_MOST_COLUMNS + 1]; /* Of each column; the last is a row's size. */
} MetadataTable;

typedef struct {
    Image *image;
    Extent blobs; /* Large, and read only where needed. */
    Span strings;
    MetadataTable tables[TABLE_COUNT];
} Metadata;

/* Rows count from 1. Row 0 is none. */
typedef struct {
    Table table;
    guint32 number;
} Row;

/* Good until the image is closed. On success every table lies within `whole`. */
gboolean metadata_open(Metadata *metadata, Image *image, Extent whole, GError **error);

/* Columns count from 0. A row that does not exist has 0 in all of them. */
guint32 metadata_number(const Metadata *metadata, Row row, guint column);
/* The row that a column with a plain or a coded index names. */
Row metadata_row(const Metadata *metadata, Row row, guint column);
/* NULL if it is out of bounds. */
const char *metadata_name(const Metadata *metadata, Row row, guint column);
/* Out of bounds also if it is longer than a name may be. */
Span metadata_blob(const Metadata *metadata, Row row, guint column);

/* The bytes that the compressed length at the start of `bytes` announces. */
Span metadata_sized(Span bytes);

#endif
