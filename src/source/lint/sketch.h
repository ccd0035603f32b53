/* sketch.h: what the rules need to know of one file, in the same terms for every language.
 *
 * Ranges are in `code`, and each array is sorted by start. It outlives the file's tree. */
#ifndef SOURCE_LINT_SKETCH_H
#define SOURCE_LINT_SKETCH_H

#include "source/lint/chains.h"

/* A function, macro or class. */
typedef struct {
    SourceRange range, name;
    gboolean is_class;
} Definition;

/* A `try` with its body, or an `if`, `case` or handler with what it guards. */
typedef struct {
    SourceRange range, body;
} Block;

typedef struct {
    guint32 first_line, last_line;
    char *text; /* Valid UTF-8, with its markers. */
} Comment;

typedef struct {
    char *path;
    Vocabulary *words;
    Code code;
    GArray *chains;      /* Chain; an `assert` statement counts as one. */
    GArray *definitions; /* Definition */
    GArray *statements;  /* SourceRange: expressions whose value is not used. */
    GArray *throws;      /* SourceRange */
    GArray *errors;      /* SourceRange: what the parser could not place. */
    GArray *tries;       /* Block */
    GArray *branches;    /* Block */
    GArray *comments;    /* Comment */
} Sketch;

/* `file` is parsed. NULL if the query runs out of time. */
Sketch *sketch_new(const SourceFile *file);
void sketch_free(Sketch *sketch); /* Accepts NULL. */

/* vocabulary_find() in this file. */
gboolean sketch_find(const Sketch *sketch, const char *section, SourceRange within, Phrase *found);
/* Finds the first chain that starts in `rest` and has one of `roles`, and moves `rest` past its
 * start. NULL when there is none. */
const Chain *sketch_next_chain(const Sketch *sketch, SourceRange *rest, Roles roles);
gboolean sketch_has_chain(const Sketch *sketch, SourceRange within, Roles roles);
/* Whether `range` starts with a call of a function that this file defines. */
gboolean sketch_calls_own(const Sketch *sketch, SourceRange range);
/* Whether a decorator or attribute stands before it, outside its range. */
gboolean sketch_is_marked(const Sketch *sketch, const Definition *definition);
/* Whether `range` is a whole statement, so that nothing uses its value. */
gboolean sketch_is_statement(const Sketch *sketch, SourceRange range);
/* Whether a comment on or between these lines matches the section. */
gboolean sketch_has_comment(const Sketch *sketch, guint first, guint last, const char *section);

static inline SourceRange sketch_whole(const Sketch *sketch)
{
    return (SourceRange){0, sketch->code.length};
}

/* Of a sorted array whose items start with a SourceRange: the innermost that holds `offset` and
 * starts at or after `from`, or NULL. */
gconstpointer innermost_at(const GArray *items, guint32 offset, guint32 from);
/* Sorts such an array, the outer of two first. */
void sort_by_start(GArray *items);

#endif
