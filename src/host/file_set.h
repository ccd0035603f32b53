/* file_set.h: the files that some globs name, each with a mark that changes when it is touched.
 *
 * A glob that names a folder takes all below it, and one that starts with "!" leaves out what it
 * names. Links are followed. */
#ifndef HOST_FILE_SET_H
#define HOST_FILE_SET_H

#include "os/file.h"

#include <glib.h>

typedef struct {
    const char *path;   /* As the glob spells it: from the root, or absolute. */
    guint64 mark;       /* Of its path, size, times and identity. */
    gboolean is_recent; /* So new that a further change might leave the mark as it is. */
} SetFile;

typedef struct {
    GArray *files;        /* SetFile, in no order; one that two globs name may stand twice. */
    guint64 sum;          /* Of the marks. */
    GPtrArray *unmatched; /* char *: the globs that named no file. */
    GPtrArray *texts;
} FileSet;

/* `globs` and `left_out`, which are more globs, end in NULL and may be NULL. */
FileSet *file_set_scan(const char *root, char *const *globs, char *const *left_out);
/* The same, less each file and folder that `sieve`, which any thread may call, turns down. */
typedef gboolean (*FileSieve)(const char *path, const OsFileInfo *info, gpointer data);
FileSet *file_set_sift(const char *root, char *const *globs, char *const *left_out, FileSieve sieve,
                       gpointer data);
/* The leading folders that have no wildcard, or the whole of a glob with none. */
char *file_set_starting_point(const char *glob);
void file_set_free(FileSet *set); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileSet, file_set_free)

/* Of the file's bytes, and of whether it is executable. 0 if it cannot be read. */
guint64 file_set_digest(const char *root, const char *path);

#endif
