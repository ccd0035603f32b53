/* reader.h: what the reader of a coverage format fills, and what it offers. */
#ifndef COVERAGE_READERS_READER_H
#define COVERAGE_READERS_READER_H

#include "base/xml.h"
#include "coverage/reading.h"

enum {
    HIDDEN_LINE = 0xFEEFEE, /* .NET's mark for code with no line. */
};

typedef struct {
    Reading *reading;
    Repeats repeats;
    GHashTable *by_name;
    ReadFile *current; /* NULL outside a file. */
    GArray *lines;     /* Those of `current` that have not been handed to it yet. */
    GArray *branches;
    GError *defect; /* The first. */
} Sheet;

/* What follows is about this file. `module` may be NULL, and a NULL `name` ends the file. */
void sheet_turn_to(Sheet *sheet, const char *module, const char *name);
/* These ignore a line that is outside any file, or is a compiler's mark for "no line". */
void sheet_add_line(Sheet *sheet, guint64 number, guint64 hits, CoverageCount branches);
void sheet_add_counted_branches(Sheet *sheet, guint64 number, CoverageCount branches);
void sheet_add_branch(Sheet *sheet, guint64 number, guint32 block, guint32 branch, guint64 hits);

void sheet_stamp(Sheet *sheet, const char *text);
/* Both return FALSE. */
gboolean sheet_malformed(Sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean sheet_cut_short(Sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reads a count as tools write them: "12", "12.0", "1.2e+07"; one below zero, which a counter that
 * overflowed gives, is 0. Returns what follows it, or NULL if there is none. */
const char *read_count(const char *text, guint64 *count);
/* An attribute of the element `name` that must be a count. */
guint64 sheet_count(Sheet *sheet, const char *name, XmlAttributes attributes, const char *key);
/* The same for one that may be absent, which gives 0. */
guint64 sheet_optional_count(Sheet *sheet, const char *name, XmlAttributes attributes,
                             const char *key);

typedef struct {
    const char *name;
    Repeats repeats;
    NameKind names;
    gsize state_size; /* Of a zeroed struct that starts with a Sheet *, and that all below get. */
    void (*clear)(gpointer state); /* May be NULL. */

    /* A format of lines: how its first may start, and what to do with each that is not blank. */
    const char *const *openings;
    void (*line)(gpointer state, char *text);
    /* May be NULL. Takes the plainest lines from the start of `text` without ado, and returns their
     * length. */
    gsize (*skim)(gpointer state, const char *text);
    void (*finish)(gpointer state); /* May be NULL. */

    /* An XML format: its root, and what the root's first child may be if that root is shared. */
    const char *root;
    const char *const *children;
    XmlHandlers handlers; /* They see what is inside the root. */
} CoverageReader;

extern const CoverageReader clover_reader, cobertura_reader, gocover_reader, jacoco_reader,
    lcov_reader, opencover_reader;

#endif
