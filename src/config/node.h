/* node.h: a YAML file as a tree of nodes that know their place. Aliases and merge keys are already
 * resolved, and no mapping has a key twice. */
#ifndef CONFIG_NODE_H
#define CONFIG_NODE_H

#include <glib.h>

typedef enum {
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct {
    guint line, column; /* From 1. */
} NodePlace;

typedef struct Node {
    NodeKind kind;
    gboolean quoted;  /* So `text` is never YAML's null. */
    const char *name; /* The key that it stands under; for a list's item, the list's. */
    const char *text; /* As written: the reader decides what is a number. NULL unless NODE_TEXT. */
    struct Node **children;
    guint count;

    const char *file;
    NodePlace place, name_place;
    GHashTable *index; /* Of a large mapping. */
    gsize weight;      /* Its size with every alias written out. */
    gboolean checked;  /* A costly check has passed; many suites may share one node. */
} Node;

typedef struct NodeTree NodeTree;

/* Errors name the file by `path`. */
NodeTree *node_tree_read(const char *path, GError **error);
void node_tree_free(NodeTree *tree); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeTree, node_tree_free)

/* Never NULL: an empty file is a blank text. Nodes live as long as their tree. */
Node *node_tree_root(const NodeTree *tree);

/* NULL if `map` is NULL, is no mapping, or lacks the key. */
Node *node_get(const Node *map, const char *name);
/* The keys of a mapping (borrowed), ending in NULL. Free the array with g_free(). */
const char **node_names(const Node *map);
gboolean node_is_blank(const Node *node); /* Nothing was written after the key. */
gboolean node_is_null(const Node *node);  /* "null" or "~" */

/* All three return FALSE. The first two give the error already set the place of the value or of
 * its key; the third sets a new one, at the value. */
gboolean node_blame(const Node *node, GError **error);
gboolean node_blame_name(const Node *node, GError **error);
gboolean node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* "proctor.yaml:12:3", for the key. */
char *node_name_place(const Node *node);

#endif
