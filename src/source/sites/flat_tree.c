#include "source/sites/flat_tree.h"

#include "source/syntax.h"

#include <string.h>

enum {
    ROLES_KNOWN = 1 << ROLE_COUNT
};

static guint32 roles_of(const Dialect *dialect, const char *type)
{
    guint32 roles = ROLES_KNOWN;
    for (int role = 0; role < ROLE_COUNT; role++)
        roles |= (guint32)list_has(dialect->roles[role], type, strlen(type)) << role;
    return roles;
}

static void describe(Node *node, TSNode syntax, const TSTreeCursor *cursor)
{
    const char *field = ts_tree_cursor_current_field_name(cursor);
    node->type = ts_node_type(syntax);
    node->field = field != NULL ? field : "";
    node->start = ts_node_start_byte(syntax);
    node->end = ts_node_end_byte(syntax);
    node->named = ts_node_is_named(syntax);
    node->broken = ts_node_has_error(syntax);
    node->error = node->broken && (ts_node_is_error(syntax) || ts_node_is_missing(syntax));
    node->comment = !node->error && ts_node_is_extra(syntax);
}

/* A node whose children are still being read. */
typedef struct {
    Node *node, *last_child;
} Open;

static void link_to_parent(Node *node, Open *parent)
{
    node->parent = parent->node;
    node->function = node_has(parent->node, ROLE_FUNCTION) ? parent->node : parent->node->function;
    if (node->comment)
        return;
    node->previous = parent->last_child;
    if (parent->last_child != NULL)
        parent->last_child->next = node;
    else
        parent->node->child = node;
    parent->last_child = node;
}

static void close_down_to(GArray *open, guint depth, const Node *after)
{
    for (; open->len > depth; open->len--)
        g_array_index(open, Open, open->len - 1).node->after = after;
}

FlatTree *flat_tree_new(const SourceFile *source)
{
    FlatTree *tree = g_new0(FlatTree, 1);
    tree->source = source;
    tree->dialect = dialect_of(source->language);
    tree->text = source->text;
    tree->nodes = g_new0(Node, ts_node_descendant_count(source_root(source)));
    guint symbols = ts_language_symbol_count(source->language->grammar());
    g_autofree guint32 *roles = g_new0(guint32, symbols);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Open));

    Node *node = tree->nodes;
    g_auto(SyntaxWalk) walk = syntax_walk(source_root(source));
    for (TSNode syntax; syntax_walk_next(&walk, &syntax); node++) {
        describe(node, syntax, &walk.cursor);
        TSSymbol symbol = ts_node_symbol(syntax);
        if (node->named && symbol < symbols) {
            if (roles[symbol] == 0)
                roles[symbol] = roles_of(tree->dialect, node->type);
            node->roles = roles[symbol];
        }
        close_down_to(open, walk.depth, node);
        if (open->len > 0)
            link_to_parent(node, &g_array_index(open, Open, open->len - 1));
        g_array_append_vals(open, &(Open){node}, 1);
    }
    close_down_to(open, 0, node);
    tree->end = node;

    tree->line_starts = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (const char *at = source->text, *end = at + source->length; at != NULL;) {
        g_array_append_vals(tree->line_starts, &(guint32){(guint32)(at - source->text)}, 1);
        at = memchr(at, '\n', (gsize)(end - at));
        at = at != NULL ? at + 1 : NULL;
    }
    return tree;
}

void flat_tree_free(FlatTree *tree)
{
    g_array_unref(tree->line_starts);
    g_free(tree->nodes);
    g_free(tree);
}

guint32 flat_tree_line_start(const FlatTree *tree, guint line)
{
    return line <= tree->line_starts->len ? g_array_index(tree->line_starts, guint32, line - 1)
                                          : tree->source->length;
}

guint flat_tree_line(const FlatTree *tree, guint32 offset)
{
    guint low = 1, high = tree->line_starts->len;
    while (low < high) {
        guint middle = (low + high + 1) / 2;
        if (flat_tree_line_start(tree, middle) <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

gboolean node_is(const Node *node, const char *types)
{
    return node != NULL && list_has(types, node->type, strlen(node->type));
}

gboolean node_says(const FlatTree *tree, const Node *node, const char *words)
{
    return node != NULL && list_has(words, tree->text + node->start, node->end - node->start);
}

const Node *node_field(const Node *node, const char *fields)
{
    const Node *child = node != NULL ? node->child : NULL;
    while (child != NULL && !list_has(fields, child->field, strlen(child->field)))
        child = child->next;
    return child;
}

const Node *node_child(const Node *node, const char *types)
{
    const Node *child = node != NULL ? node->child : NULL;
    while (child != NULL && !node_is(child, types))
        child = child->next;
    return child;
}

const Node *node_named(const Node *node)
{
    while (node != NULL && !node->named)
        node = node->next;
    return node;
}

const Node *node_last_child(const Node *node)
{
    return node != NULL ? span_until(node->child, NULL).last : NULL;
}

const Node *node_unwrap(const Node *node)
{
    while (node_is(node, "parenthesized_expression expression_list literal_element")) {
        const Node *inner = node_named(node->child);
        if (inner == NULL || node_named(inner->next) != NULL)
            break;
        node = inner;
    }
    return node;
}

const Node *span_find(Span span, Role role)
{
    for (const Node *node = span.first; node != NULL && node < span.last->after;) {
        if (node_has(node, role))
            return node;
        node = node_has(node, ROLE_FUNCTION) ? node->after : node + 1;
    }
    return NULL;
}

Span span_until(const Node *first, const char *stops)
{
    if (first == NULL || (!first->named && node_is(first, stops)))
        return (Span){0};
    const Node *last = first;
    while (last->next != NULL && (last->next->named || !node_is(last->next, stops)))
        last = last->next;
    return (Span){first, last};
}

char *span_text(const FlatTree *tree, Span span)
{
    return g_strndup(tree->text + span.first->start, span.last->end - span.first->start);
}

char *text_squeezed(const char *text, gsize length)
{
    char *squeezed = g_malloc(length + 1), *out = squeezed;
    for (gsize i = 0; i < length; i++) {
        if (!g_ascii_isspace(text[i]))
            *out++ = text[i];
    }
    *out = '\0';
    return squeezed;
}
