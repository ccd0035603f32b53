#include "source/syntax.h"

#include <string.h>

gboolean syntax_is(TSNode node, const char *type)
{
    return !ts_node_is_null(node) && strcmp(ts_node_type(node), type) == 0;
}

TSNode syntax_field(TSNode node, const char *field)
{
    return ts_node_is_null(node) ? node
                                 : ts_node_child_by_field_name(node, field, (guint32)strlen(field));
}

TSNode syntax_child(TSNode node, guint index)
{
    g_auto(SyntaxWalk) walk = syntax_walk(node);
    for (TSNode child; syntax_walk_next_child(&walk, &child); index--) {
        if (index == 0)
            return child;
    }
    return (TSNode){0};
}

TSNode syntax_child_of_type(TSNode node, const char *type)
{
    g_auto(SyntaxWalk) walk = syntax_walk(node);
    for (TSNode child; syntax_walk_next_child(&walk, &child);) {
        if (syntax_is(child, type))
            return child;
    }
    return (TSNode){0};
}

SourceRange syntax_range(TSNode node)
{
    if (ts_node_is_null(node))
        return (SourceRange){0};
    return (SourceRange){ts_node_start_byte(node), ts_node_end_byte(node)};
}

TSNode syntax_at(const SourceFile *file, SourceRange range)
{
    return ts_node_named_descendant_for_byte_range(source_root(file), range.start, range.end);
}

guint syntax_line(TSNode node)
{
    return ts_node_is_null(node) ? 0 : ts_node_start_point(node).row + 1;
}

guint syntax_end_line(TSNode node)
{
    return ts_node_is_null(node) ? 0 : ts_node_end_point(node).row + 1;
}

char *syntax_text(const SourceFile *file, TSNode node)
{
    SourceRange range = syntax_range(node);
    return g_strndup(file->text + range.start, range.end - range.start);
}

gboolean syntax_text_is(const SourceFile *file, TSNode node, const char *text)
{
    SourceRange range = syntax_range(node);
    return !ts_node_is_null(node) && range.end - range.start == strlen(text) &&
           memcmp(file->text + range.start, text, range.end - range.start) == 0;
}

SyntaxWalk syntax_walk(TSNode top)
{
    if (ts_node_is_null(top))
        return (SyntaxWalk){.ended = TRUE};
    return (SyntaxWalk){.cursor = ts_tree_cursor_new(top)};
}

static gboolean advance(SyntaxWalk *walk)
{
    if (!walk->skip && ts_tree_cursor_goto_first_child(&walk->cursor)) {
        walk->depth++;
        return TRUE;
    }
    for (; walk->depth > 0; walk->depth--) {
        if (ts_tree_cursor_goto_next_sibling(&walk->cursor))
            return TRUE;
        ts_tree_cursor_goto_parent(&walk->cursor);
    }
    return FALSE;
}

gboolean syntax_walk_next(SyntaxWalk *walk, TSNode *node)
{
    if (walk->ended || (walk->started && !advance(walk))) {
        walk->ended = TRUE;
        return FALSE;
    }
    walk->started = TRUE;
    walk->skip = FALSE;
    *node = ts_tree_cursor_current_node(&walk->cursor);
    return TRUE;
}

void syntax_walk_skip(SyntaxWalk *walk)
{
    walk->skip = TRUE;
}

gboolean syntax_walk_next_child(SyntaxWalk *walk, TSNode *node)
{
    walk->started = TRUE;
    while (syntax_walk_next(walk, node)) {
        syntax_walk_skip(walk);
        if (ts_node_is_named(*node) && !ts_node_is_extra(*node))
            return TRUE;
    }
    return FALSE;
}

void syntax_walk_clear(SyntaxWalk *walk)
{
    ts_tree_cursor_delete(&walk->cursor);
}
