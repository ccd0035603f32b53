/* keys.h: the keys of proctor.yaml as tables, and the types of their values.
 *
 * A new key is a field in Suite or Settings (freed with it) and a row in suite_keys.c or
 * top_keys.c. If no type below fits, it also gets a KeyType in a file of its own. */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "config/node.h"

#include <glib.h>
#include <stddef.h>

typedef struct Key Key;
typedef struct KeyType KeyType;

struct KeyType {
    /* JSON Schema of the forms that the next two fields do not describe; may be NULL. */
    const char *schema;
    const Key *keys;       /* The value may be a mapping with these keys. */
    const KeyType *values; /* It may be a mapping from the user's own names to this type. */
    /* Stores the value in `field`, which is still zero unless the type `accumulates`. What it has
     * stored is freed with the field's owner, also after an error. If this is NULL, `keys` are read
     * into the struct at `field`. */
    gboolean (*read)(Node *node, gpointer field, GError **error);
    gboolean accumulates; /* A suite's value adds to the inherited one, rather than replace it. */
};

/* For a key that has no field: the loader reads it when its turn comes. */
#define KEY_READ_LATER G_MAXSIZE

struct Key {
    const char *name; /* NULL ends a table. */
    const KeyType *type;
    gsize offset;            /* Of its field. */
    const char *description; /* One line. */
};

extern const Key top_keys[];   /* Into Settings. */
extern const Key lane_keys[];  /* Into Lane. A lane also takes the suite keys. */
extern const Key suite_keys[]; /* Into Suite. */

extern const KeyType type_text;      /* char *, not empty */
extern const KeyType type_texts;     /* char **, from one text or a list */
extern const KeyType type_words;     /* char **, from a list, or a text split as a shell would */
extern const KeyType type_program;   /* The same, with at least one word */
extern const KeyType type_variables; /* char **: names of environment variables */
extern const KeyType type_patterns;  /* char **: regular expressions */
extern const KeyType type_filter;    /* char *, known to parse */
extern const KeyType type_flag;      /* gboolean */
extern const KeyType type_count;     /* guint */
extern const KeyType type_positive;  /* guint, at least 1 */
extern const KeyType type_duration;  /* gint64 microseconds, above 0 */
extern const KeyType type_size;      /* gint64 bytes, above 0 */
extern const KeyType type_command;   /* Command */
extern const KeyType type_memory;    /* MemoryBudget */
extern const KeyType type_files;     /* GArray of Placement */
extern const KeyType type_artifacts; /* GPtrArray of Artifact * */
extern const KeyType type_forbid;    /* guint: Boundary bits */
extern const KeyType type_allow;     /* char **: see model/boundary.h */
extern const KeyType type_policy;    /* Policy */
extern const KeyType type_workspace; /* The whole of Settings */

const Key *key_find(const Key *keys, const char *name);
/* Reads the value of `key` into its field of `target`. */
gboolean key_read(const Key *key, Node *node, gpointer target, GError **error);
/* Reads a whole mapping into `target`. */
gboolean keys_read(const Key *keys, Node *map, gpointer target, GError **error);
/* The error for an `entry` that is in neither table; `more_keys` may be NULL. Returns FALSE. */
gboolean keys_refuse(const Key *keys, const Key *more_keys, const Node *entry, GError **error);

/* For readers. Each error names the key and the place. */
gboolean node_expect_map(const Node *node, GError **error); /* A blank counts as an empty one. */
gboolean node_expect_key(const Node *map, const char *name, GError **error);
/* The text (borrowed), or NULL when it is anything else. `what` is such as "a duration". */
const char *node_expect_text(const Node *node, const char *what, GError **error);
/* The index in `choices`, which ends in NULL, or -1. Letter case does not matter. */
int node_expect_choice(const Node *node, const char *const *choices, GError **error);
/* The items of a list. Anything else counts as a list of itself alone. */
guint node_item_count(const Node *node);
Node *node_item(Node *node, guint index);

gboolean is_variable_name(const char *text);

/* As type_text reads, but "" is allowed. */
gboolean type_read_text_or_empty(Node *node, gpointer field, GError **error);

#endif
