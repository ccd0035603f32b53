/* assembly.h: takes an assembly's framework, references, namespaces and resources from its
 * metadata. */
#ifndef ARTIFACTS_ASSEMBLY_H
#define ARTIFACTS_ASSEMBLY_H

#include "artifacts/binary.h"

typedef struct {
    Image *image;
    Extent metadata, resources;
} AssemblyParts;

gboolean assembly_read(const AssemblyParts *parts, Binary *binary, GError **error);

#endif
