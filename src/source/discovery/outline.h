/* outline.h: a file with the bodies of its functions taken out, and the way back to the file.
 *
 * Declarations are all that discovery needs of most languages, and they parse five times as fast
 * as the whole. The outline has no comments and no lines for the preprocessor; it has every branch
 * of an #if, unless they are other spellings of one declaration. Where brackets do not match,
 * indentation says where a body ends, so that one broken function takes no other with it. */
#ifndef SOURCE_DISCOVERY_OUTLINE_H
#define SOURCE_DISCOVERY_OUTLINE_H

#include "source/discovery/lexer.h"

typedef struct {
    const SourceFile *stored; /* Borrowed. */
    SourceFile *file;         /* The outline's own text, not yet parsed. */
    GString *text;            /* The same, while it is made. */
    GArray *anchors;
    GArray *conditions; /* SourceRange of `stored`: each outermost #if. */
    GArray *line_starts;
    gboolean is_broken; /* Brackets or quotes do not match, first at `broken_at` in `stored`. */
    guint32 broken_at;
    guint32 copied_to;
} Outline;

/* Of a part of `stored`, or all of it. */
Outline *outline_new(const SourceFile *stored, SourceRange range);
/* One that leaves nothing out. */
Outline *outline_whole(const SourceFile *stored);
void outline_free(Outline *outline); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* Where a range of the outline lies in the stored file. */
SourceRange outline_locate(const Outline *outline, SourceRange range);
/* These two take an offset into the stored file. */
guint outline_line(Outline *outline, guint32 offset);
gboolean outline_is_conditional(const Outline *outline, guint32 offset);

/* For the makers of outlines. */
void outline_braces(Outline *outline, Lexer lexer);
void outline_python(Outline *outline, Lexer lexer);
/* Appends a token, after a space or a line end if something stood between it and the last. */
void outline_copy(Outline *outline, Token token);
/* Appends `text`, which stands for what is at `offset`. */
void outline_insert(Outline *outline, const char *text, guint32 offset);
/* Appends a name that stands for all of `range`. */
void outline_abridge(Outline *outline, SourceRange range);
void outline_note_break(Outline *outline, guint32 offset);

#endif
