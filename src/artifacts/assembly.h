/* assembly.h: takes an assembly's framework, references, namespaces and resources from its
 * metadata. */
#ifndef ARTIFACTS_ASSEMBLY_H
#define ARTIFACTS_ASSEMBLY_H

#include "artifacts/binary.h"

typedef struct {
    Image *image;
    Span metadata;
    guint64 resources_offset, resources_size; /* In the file. */
} AssemblyParts;

gboolean assembly_read(const AssemblyParts *parts, Binary *binary, GError **error);

#endif
