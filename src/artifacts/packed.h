/* packed.h: lists the entries of a .resources file, into which WPF packs pages and images. */
#ifndef ARTIFACTS_PACKED_H
#define ARTIFACTS_PACKED_H

#include "artifacts/binary.h"

/* `offset` and `size` are its place in the image. Contents of another format have no entries. */
gboolean packed_read(Image *image, guint64 offset, guint64 size, Binary *binary, GError **error);

#endif
