/* splice.h: how every weaver writes a woven file. It names ranges of the text, and says what stands
 * in the place of each. Ranges may nest, and may be given in any order.
 *
 *     Wrap *wrap = splice_wrap(splice, range);
 *     splice_text(wrap, "(on(%u) ? ", strand->number);
 *     splice_copy(wrap, range, strand, COPY_ON_ONE_LINE);
 *     splice_text(wrap, " : ");
 *     splice_original(wrap, range);
 *     splice_text(wrap, ")");
 *
 * Every offset is in `file->text`, like `Mutant.in_text` and those of the tree's nodes. */
#ifndef MUTATION_SCHEMATA_SPLICE_H
#define MUTATION_SCHEMATA_SPLICE_H

#include "mutation/schemata/weaver.h"
#include "source/sites/flat_tree.h"

typedef struct Splice Splice;
typedef struct Wrap Wrap; /* Belongs to its splice. */

typedef enum {
    /* With blanks for comments and line ends. Ask splice_fits_one_line() first. */
    COPY_ON_ONE_LINE,
    /* As written. With a directive it has the line numbers of the original. */
    COPY_ON_SAME_LINES,
    /* As written. With a directive it has line numbers past the file's end that nothing else has,
     * so that an error in it blames one mutant. */
    COPY_ON_OWN_LINES,
} CopyLines;

/* Borrows `file`, and parses it. `directive`, such as "#line", is written on a line of its own and
 * followed by a number wherever the original's text would otherwise be on another line than before.
 * With NULL, any line end that is added moves what follows. NULL if the file cannot be parsed. */
Splice *splice_new(const MutantFile *file, const char *directive);
void splice_free(Splice *splice); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Splice, splice_free)

/* With a directive, the original's first line gets the number `shift` + 1. */
void splice_shift_lines(Splice *splice, guint shift);

const FlatTree *splice_tree(const Splice *splice);
/* The innermost node that holds all of `range`. */
const Node *splice_node_at(const Splice *splice, ByteRange range);
/* FALSE if a string or a directive in `range` needs its line ends. */
gboolean splice_fits_one_line(const Splice *splice, ByteRange range);
/* The same, for a copy with that mutant. Also FALSE if a name would move up to its first line: a
 * stack trace would show the wrong line for it, but only with the mutant on. */
gboolean splice_can_flatten(const Splice *splice, ByteRange range, const Mutant *mutant);

/* What is then added to the wrap, in order, takes the place of `range`. Of two wraps with the same
 * range the earlier is the outer. An empty range inserts, outside any wrap that starts or ends
 * there. */
Wrap *splice_wrap(Splice *splice, ByteRange range);
void splice_text(Wrap *wrap, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `part` of the wrap's range, with the wraps that lie inside it. */
void splice_original(Wrap *wrap, ByteRange part);
/* Any `range` with no wraps in it. Unless `strand` is NULL it has that mutant, which lies within
 * it, and the strand is blamed for its lines. */
void splice_copy(Wrap *wrap, ByteRange range, Strand *strand, CopyLines lines);
/* A copy that the weaver has made itself, as under COPY_ON_OWN_LINES. `strand` may be NULL. */
void splice_own_lines(Wrap *wrap, const char *text, Strand *strand);
/* With a directive, the text that follows is on the line of the original's `offset`. */
void splice_line_of(Wrap *wrap, guint32 offset);
/* Goes on at a line like those of COPY_ON_OWN_LINES, and blames `strand` for it. */
void splice_own_line(Wrap *wrap, Strand *strand);
/* Blames `strand` for all the wrap's lines. */
void splice_blame(Wrap *wrap, Strand *strand);

/* The woven file, with the original's encoding and byte order mark. Sets `first_line` and
 * `last_line` of each blamed strand. One whose wrap is not written, because it straddles another or
 * lies in a part that was dropped, is refused. NULL if no strand is left. */
GBytes *splice_finish(Splice *splice);

static inline ByteRange node_range(const Node *node)
{
    return (ByteRange){node->start, node->end};
}

#endif
