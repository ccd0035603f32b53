/* image.h: a binary file, read piece by piece, so that its size costs nothing. It is not mapped:
 * a build that shortens the file meanwhile would kill the reader. Errors have no place. */
#ifndef ARTIFACTS_IMAGE_H
#define ARTIFACTS_IMAGE_H

#include "artifacts/span.h"

#include <glib.h>

typedef struct Image Image;

/* A part of the file that is not read yet. */
typedef struct {
    guint64 offset, size;
} Extent;

Image *image_open(const char *path, GError **error);
/* Borrows `bytes` until it is closed. */
Image *image_open_bytes(const void *bytes, gsize size);
void image_close(Image *image); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_close)

guint64 image_size(const Image *image);

/* Whether the file reaches to the end of that range. `what` is such as "its section table". */
gboolean image_holds(const Image *image, guint64 offset, guint64 size, const char *what,
                     GError **error);
/* The bytes stay valid until the image is closed. A failure leaves `bytes` as it was. */
gboolean image_read(Image *image, guint64 offset, guint64 size, const char *what, Span *bytes,
                    GError **error);

/* Sets the error for contents that contradict themselves, and returns FALSE. */
gboolean image_damaged(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
