/* flat_tree.h: a syntax tree as one array, parents first, in which each node knows its roles and
 * what is around it. Functions accept a NULL node, and then give NULL or FALSE. */
#ifndef SOURCE_SITES_FLAT_TREE_H
#define SOURCE_SITES_FLAT_TREE_H

#include "source/parse.h"
#include "source/sites/dialect.h"

typedef struct Node Node;
struct Node {
    const char *type;
    const char *field; /* In its parent; "" if it is in none. */
    guint32 start, end;
    guint32 roles; /* A bit for each Role. */
    guint named : 1, comment : 1, broken : 1, error : 1;
    const Node *parent, *child, *previous, *next; /* These pass over comments. */
    const Node *after;                            /* The first that is not below it. */
    const Node *function;                         /* The nearest above it. */
};

typedef struct {
    const SourceFile *source;
    const Dialect *dialect;
    const char *text;
    Node *nodes;
    const Node *end;
    GArray *line_starts; /* guint32 */
} FlatTree;

/* Neighbours that belong together: a grammar may give one expression as several nodes. */
typedef struct {
    const Node *first, *last;
} Span;

/* Borrows `source`, which is parsed. */
FlatTree *flat_tree_new(const SourceFile *source);
void flat_tree_free(FlatTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlatTree, flat_tree_free)

guint flat_tree_line(const FlatTree *tree, guint32 offset); /* From 1. */
guint32 flat_tree_line_start(const FlatTree *tree, guint line);

static inline gboolean flat_tree_is_in(const FlatTree *tree, LanguageId language)
{
    return tree->source->language->id == language;
}

static inline gboolean node_has(const Node *node, Role role)
{
    return node != NULL && (node->roles >> role & 1);
}

/* `types` and `words` are lists; see dialect.h. */
gboolean node_is(const Node *node, const char *types);
gboolean node_says(const FlatTree *tree, const Node *node, const char *words);
const Node *node_field(const Node *node, const char *fields);
const Node *node_child(const Node *node, const char *types);
/* `node` or the first named one after it. */
const Node *node_named(const Node *node);
const Node *node_last_child(const Node *node);
/* What is inside any parentheses, if that is one node. */
const Node *node_unwrap(const Node *node);
/* The first with the role at or below `span`, outside any function there. */
const Node *span_find(Span span, Role role);

/* From `first` up to its last sibling, or to the one before a token of the list `stops`. */
Span span_until(const Node *first, const char *stops);
char *span_text(const FlatTree *tree, Span span);
/* The text with no blanks. */
char *text_squeezed(const char *text, gsize length);

static inline Span span_of(const Node *node)
{
    return (Span){node, node};
}

#endif
