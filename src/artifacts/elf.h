/* elf.h: reads the libraries that an ELF file needs, from its program headers, as a loader does. */
#ifndef ARTIFACTS_ELF_H
#define ARTIFACTS_ELF_H

#include "artifacts/binary.h"

gboolean elf_read(Image *image, Binary *binary, GError **error);

#endif
