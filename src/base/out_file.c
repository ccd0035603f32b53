#include "base/out_file.h"

#include "base/diag.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    SPILL_BYTES = 64 * 1024
};

OutFile *out_file_in_memory(void)
{
    OutFile *file = g_new0(OutFile, 1);
    file->text = g_string_sized_new(1024);
    return file;
}

static OutFile *open_stream(const char *path, char *draft, const char *mode)
{
    OutFile *file = out_file_in_memory();
    file->path = g_strdup(path);
    file->draft = draft;
    file->stream = g_fopen(draft != NULL ? draft : path, mode);
    if (file->stream == NULL)
        file->error = errno;
    else
        (void)setvbuf(file->stream, NULL, _IONBF, 0);
    return file;
}

OutFile *out_file_open(const char *path)
{
    return open_stream(path, NULL, "wb");
}

OutFile *out_file_open_held(const char *path)
{
    return open_stream(path, NULL, "w+be");
}

OutFile *out_file_replace(const char *path)
{
    return open_stream(path, g_strdup_printf("%s.%08x.draft", path, g_random_int()), "wb");
}

static void write_text(OutFile *file)
{
    if (file->path == NULL)
        return;
    GString *text = file->text;
    if (file->error == 0 && fwrite(text->str, 1, text->len, file->stream) != text->len)
        file->error = errno != 0 ? errno : EIO;
    file->written += (gint64)text->len;
    g_string_truncate(text, 0);
}

void out_file_spill(OutFile *file)
{
    if (file->text->len >= SPILL_BYTES)
        write_text(file);
}

void out_file_put_back(OutFile *file)
{
    if (file->error != 0 || g_file_test(file->path, G_FILE_TEST_EXISTS))
        return;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_mkdir_with_parents(folder, 0777);
    FILE *removed = file->stream;
    file->stream = g_fopen(file->path, "w+be");
    if (file->stream == NULL || setvbuf(file->stream, NULL, _IONBF, 0) != 0 ||
        fseek(removed, 0, SEEK_SET) != 0)
        file->error = errno;
    g_autofree char *chunk = g_malloc(SPILL_BYTES);
    for (gsize length = SPILL_BYTES; file->error == 0 && length == SPILL_BYTES;) {
        length = fread(chunk, 1, SPILL_BYTES, removed);
        if (ferror(removed) || fwrite(chunk, 1, length, file->stream) != length)
            file->error = errno;
    }
    (void)fclose(removed);
}

static gboolean check(const OutFile *file, GError **error)
{
    if (file->error == 0)
        return TRUE;
    diag_set_errno(error, file->error, "cannot write %s", file->path);
    return diag_next(error, "check that its folder is writable and that the disk has room");
}

gboolean out_file_flush(OutFile *file, GError **error)
{
    write_text(file);
    return check(file, error);
}

gboolean out_file_close(OutFile *file, GError **error)
{
    write_text(file);
    if (file->stream != NULL && fclose(file->stream) != 0 && file->error == 0)
        file->error = errno;
    if (file->draft != NULL && file->error == 0 && g_rename(file->draft, file->path) != 0)
        file->error = errno;
    if (file->draft != NULL && file->error != 0)
        (void)g_remove(file->draft);
    gboolean whole = check(file, error);
    g_string_free(file->text, TRUE);
    g_free(file->path);
    g_free(file->draft);
    g_free(file);
    return whole;
}

gboolean out_file_put_whole(const char *path, const char *text, gssize length, int mode,
                            GError **error)
{
    /* With these flags GLib 2.74 does not wait for the disk, but neither does it truncate. */
    (void)g_unlink(path);
    return g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_NONE, mode, error);
}
