#include "artifacts/image.h"

#include "base/diag.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

enum {
    MOST_READ_MIB = 512,
};

struct Image {
    FILE *file; /* NULL for `memory`. */
    const guint8 *memory;
    guint64 size;
    guint64 size_read;
    GPtrArray *pieces;
};

Image *image_open_bytes(const void *bytes, gsize size)
{
    Image *image = g_new0(Image, 1);
    image->memory = bytes;
    image->size = size;
    image->pieces = g_ptr_array_new_with_free_func(g_free);
    return image;
}

Image *image_open(const char *path, GError **error)
{
    g_autoptr(Image) image = image_open_bytes(NULL, 0);
    image->file = g_fopen(path, "rbe");
    long size =
        image->file != NULL && fseek(image->file, 0, SEEK_END) == 0 ? ftell(image->file) : -1;
    if (size < 0) {
        diag_set_errno(error, errno, "the file cannot be read");
        return NULL;
    }
    image->size = (guint64)size;
    return g_steal_pointer(&image);
}

void image_close(Image *image)
{
    if (image == NULL)
        return;
    if (image->file != NULL)
        (void)fclose(image->file);
    g_ptr_array_unref(image->pieces);
    g_free(image);
}

guint64 image_size(const Image *image)
{
    return image->size;
}

gboolean image_holds(const Image *image, guint64 offset, guint64 size, const char *what,
                     GError **error)
{
    if (offset <= image->size && size <= image->size - offset)
        return TRUE;
    return diag_set(error,
                    "the file is truncated: it ends after %" G_GUINT64_FORMAT
                    " byte%s, before the end of %s",
                    image->size, image->size == 1 ? "" : "s", what);
}

gboolean image_read(Image *image, guint64 offset, guint64 size, const char *what, Span *bytes,
                    GError **error)
{
    if (!image_holds(image, offset, size, what, error))
        return FALSE;
    image->size_read += size;
    if (image->size_read > (guint64)MOST_READ_MIB << 20)
        return diag_set(error, "the file has over %d MiB of headers and tables", MOST_READ_MIB);
    guint8 *piece = g_malloc(MAX(size, 1));
    g_ptr_array_add(image->pieces, piece);
    if (image->file == NULL)
        memcpy(piece, image->memory + offset, size);
    else if (fseek(image->file, (long)offset, SEEK_SET) != 0 ||
             fread(piece, 1, size, image->file) != size)
        return feof(image->file) ? diag_set(error, "the file was truncated while it was read")
                                 : diag_set_errno(error, errno, "the file cannot be read");
    *bytes = (Span){piece, (gsize)size};
    return TRUE;
}

gboolean image_damaged(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return diag_set(error, "the file is damaged: %s", cause);
}
