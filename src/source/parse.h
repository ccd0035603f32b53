/* parse.h: a source file's bytes as text and as a syntax tree.
 *
 * Offsets, as nodes give them, count bytes of `text`. A file with syntax errors still has a tree,
 * with error nodes in it. Files are independent, so each thread may parse its own; several threads
 * may read one. An error's place is the file's path. */
#ifndef SOURCE_PARSE_H
#define SOURCE_PARSE_H

#include "source/language.h"

#include <glib.h>

enum {
    SOURCE_SIZE_LIMIT = 8 << 20
};

/* From `start` up to, and not including, `end`. */
typedef struct {
    guint32 start, end;
} SourceRange;

typedef struct {
    char *path; /* As it was given, without the root. */
    const Language *language;
    GBytes *bytes; /* The file as it is stored. */
    /* As base/text.h reads it, with CRLF as it is and a NUL after it. It need not be valid
     * UTF-8. */
    char *text;
    guint32 length;
    TSTree *tree; /* NULL until source_parse(). */
} SourceFile;

/* Reads `path`, which is relative to `root` unless absolute. Does not parse it, so that the caller
 * can look at the text first. A file of no known language, or over the limit, is an error. */
SourceFile *source_read(const char *root, const char *path, GError **error);
/* The same, but `language` may be NULL, and such a file cannot be parsed. */
SourceFile *source_read_any(const char *root, const char *path, GError **error);
/* As source_read(), for bytes from elsewhere, which are copied. `path` chooses the language. */
SourceFile *source_from_bytes(const char *path, const char *bytes, gsize length, GError **error);
/* Fails only past the limits on time and on memory. Does nothing the second time. */
gboolean source_parse(SourceFile *file, GError **error);
void source_free(SourceFile *file); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFile, source_free)

TSNode source_root(const SourceFile *file);
/* The first syntax error, and its line from 1; a null node and 0 if there is none. */
TSNode source_first_error(const SourceFile *file);
guint source_error_line(const SourceFile *file);
/* The monotonic time at which work on this file that starts now should be given up. */
gint64 source_deadline(const SourceFile *file);

/* "UTF-16LE" or "UTF-16BE"; NULL for any other encoding. */
const char *source_wide_encoding(const SourceFile *file);
/* Where an offset into `text` lies in `bytes`. */
gsize source_stored_offset(const SourceFile *file, guint32 offset);

#endif
