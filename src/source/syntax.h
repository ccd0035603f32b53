/* syntax.h: questions about the nodes of a parsed file. Each accepts a null node, and then gives a
 * null node, no text or FALSE, so that calls can be chained. Nothing here recurses. */
#ifndef SOURCE_SYNTAX_H
#define SOURCE_SYNTAX_H

#include "source/parse.h"

gboolean syntax_is(TSNode node, const char *type);
TSNode syntax_field(TSNode node, const char *field);
/* Named children only, and no comments. */
TSNode syntax_child(TSNode node, guint index);
TSNode syntax_child_of_type(TSNode node, const char *type);

SourceRange syntax_range(TSNode node);
/* The smallest named node that covers `range`. */
TSNode syntax_at(const SourceFile *file, SourceRange range);
/* From 1. */
guint syntax_line(TSNode node);
guint syntax_end_line(TSNode node);

/* A copy; "" for a null node. */
char *syntax_text(const SourceFile *file, TSNode node);
gboolean syntax_text_is(const SourceFile *file, TSNode node, const char *text);

/* Visits `top` and all below it, named or not, parents first:
 *
 *     g_auto(SyntaxWalk) walk = syntax_walk(top);
 *     for (TSNode node; syntax_walk_next(&walk, &node);)
 *
 * ts_node_parent() and the sibling functions search from the root at each call; this does not. */
typedef struct {
    TSTreeCursor cursor;
    guint depth; /* Of the last node given; 0 is `top`. */
    gboolean started, ended, skip;
} SyntaxWalk;

SyntaxWalk syntax_walk(TSNode top);
gboolean syntax_walk_next(SyntaxWalk *walk, TSNode *node);
/* Leaves out what is below the last node given. */
void syntax_walk_skip(SyntaxWalk *walk);
/* Instead of syntax_walk_next(): only the named children of `top`, and no comments. */
gboolean syntax_walk_next_child(SyntaxWalk *walk, TSNode *node);
void syntax_walk_clear(SyntaxWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SyntaxWalk, syntax_walk_clear)

#endif
