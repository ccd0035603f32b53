/* code.h: a source file's text in a form that patterns can match, however it was laid out.
 *
 * Comments are gone. One space stands where a word or a string follows a word, a string or a
 * closing bracket, and there is no other white space. Every string, character and regular
 * expression literal is between double quotes, and holds only letters, digits and `_./-`.
 *
 *     assert  f( a, 'x y' )  # why      becomes      assert f(a,"x_20y")
 */
#ifndef SOURCE_LINT_CODE_H
#define SOURCE_LINT_CODE_H

#include "source/parse.h"

typedef struct {
    SourceRange range; /* In the file's text. */
    gboolean is_comment;
} Lexeme;

typedef struct {
    char *text; /* Ends in its only NUL. */
    guint32 length;
    GArray *anchors;     /* Private. */
    GArray *line_starts; /* Private. */
} Code;

/* `lexemes` are the file's comments and literals, by start. One inside another is passed over. */
Code code_build(const SourceFile *file, const GArray *lexemes);
void code_clear(Code *code);

/* Where a range of the file's text went. */
SourceRange code_range(const Code *code, SourceRange in_file);
/* The file's line, from 1, that an offset in the code came from. */
guint code_line(const Code *code, guint32 offset);
/* The code that came from these lines of the file. */
SourceRange code_of_lines(const Code *code, guint first, guint last);

static inline gboolean code_is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (guchar)byte >= 0x80;
}

/* Finds the first word in `rest` that is outside strings, and takes all up to its end off `rest`.*/
gboolean code_next_word(const Code *code, SourceRange *rest, SourceRange *word);
/* Whether a member's dot or arrow stands before `offset`. */
gboolean code_is_member(const Code *code, guint32 offset);
char *code_copy(const Code *code, SourceRange range);
gboolean code_equal(const Code *code, SourceRange one, SourceRange other);
/* The first use of `word` in `within`, other than as a member; empty if there is none. */
SourceRange code_find_word(const Code *code, SourceRange within, SourceRange word);

static inline gboolean range_is_empty(SourceRange range)
{
    return range.start >= range.end;
}

static inline gboolean range_holds(SourceRange range, guint32 offset)
{
    return range.start <= offset && offset < range.end;
}

/* For an array whose items start with a guint32, and are sorted by it: the index of the first in
 * which that is at least `offset`. */
guint first_from(const GArray *items, guint32 offset);

#endif
