/* pe.h: reads a Windows program or library: its imports, and the .NET assembly that it may hold. */
#ifndef ARTIFACTS_PE_H
#define ARTIFACTS_PE_H

#include "artifacts/binary.h"

gboolean pe_read(Image *image, Binary *binary, GError **error);

#endif
