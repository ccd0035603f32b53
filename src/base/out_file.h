/* out_file.h: writes a file of any size through a string, and remembers the first failure.
 *
 * Append to `text`, and call out_file_spill() now and then. Nothing is synced to the disk. */
#ifndef BASE_OUT_FILE_H
#define BASE_OUT_FILE_H

#include <glib.h>
#include <stdio.h>

typedef struct {
    GString *text;
    gint64 written; /* Bytes that have left `text`. */

    char *path;
    char *draft; /* NULL, or the file that takes the place of `path` once it is whole. */
    FILE *stream;
    int error;
} OutFile;

/* A failure to open is reported like a failure to write. */
OutFile *out_file_open(const char *path);
/* The same, but readers of `path` see the old file until the new one is closed whole. */
OutFile *out_file_replace(const char *path);
/* As out_file_open(), for a file that someone may remove while it is open. */
OutFile *out_file_open_held(const char *path);
/* Writes nowhere: `text` keeps everything. */
OutFile *out_file_in_memory(void);

void out_file_spill(OutFile *file); /* Writes if enough has gathered. */
/* If a held file was removed, makes it and its folder again, with all that anyone wrote to it. */
void out_file_put_back(OutFile *file);
/* Both fail with the first failure since the file was opened. Closing frees it. */
gboolean out_file_flush(OutFile *file, GError **error);
gboolean out_file_close(OutFile *file, GError **error);

/* A whole file at once, in the place of any other. `length` may be -1. */
gboolean out_file_put_whole(const char *path, const char *text, gssize length, int mode,
                            GError **error);

#endif
