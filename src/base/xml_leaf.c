#include "base/xml_leaf.h"

#include <string.h>

enum {
    MOST_WORDS = 16,
};

typedef struct {
    const char *words[MOST_WORDS + 1]; /* As XmlAttributes, once each of `ends` is a NUL. */
    char *ends[MOST_WORDS];
    guint count;
    guint lines;
} Leaf;

static inline gboolean is_lower(char byte)
{
    return (guchar)(byte - 'a') < 26;
}

/* Not what needs decoding or is forbidden. */
static inline gboolean is_plain_value(char byte)
{
    return (guchar)byte >= ' ' && byte != '"' && byte != '&' && byte != '<';
}

static inline gboolean repeats_name(const Leaf *leaf, const char *name, gssize length)
{
    for (guint i = 0; i < leaf->count; i += 2) {
        if (leaf->ends[i] - leaf->words[i] == length && *leaf->words[i] == *name &&
            memcmp(leaf->words[i], name, (gsize)length) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Returns what follows it, or NULL. */
static inline char *read_attribute(char *name, Leaf *leaf)
{
    char *at = name;
    while (is_lower(*at) || *at == '-')
        at++;
    if (at[0] != '=' || at[1] != '"' || leaf->count == MOST_WORDS ||
        repeats_name(leaf, name, at - name))
        return NULL;
    leaf->words[leaf->count] = name;
    leaf->ends[leaf->count++] = at;
    leaf->words[leaf->count] = at += 2;
    while (is_plain_value(*at))
        at++;
    leaf->ends[leaf->count++] = at;
    return *at == '"' ? at + 1 : NULL;
}

/* Returns what follows it, or NULL. */
static char *read_leaf(char *at, const char *name, Leaf *leaf)
{
    leaf->count = leaf->lines = 0;
    for (; *at == '\n' || *at == ' ' || *at == '\t' || (at[0] == '\r' && at[1] == '\n'); at++)
        leaf->lines += *at == '\n';
    if (*at++ != '<')
        return NULL;
    for (; *name != '\0'; name++) {
        if (*at++ != *name)
            return NULL;
    }
    while (at[0] == ' ' && is_lower(at[1])) {
        if ((at = read_attribute(at + 1, leaf)) == NULL)
            return NULL;
    }
    at += *at == ' ';
    return at[0] == '/' && at[1] == '>' ? at + 2 : NULL;
}

char *xml_leaf_find(char *text, const char *name)
{
    Leaf leaf;
    while ((text = strchr(text, '>')) != NULL && read_leaf(++text, name, &leaf) == NULL)
        continue;
    return text;
}

char *xml_leaf_take(char *text, const XmlHandlers *handlers, gpointer data, gint64 *lines)
{
    Leaf leaf;
    for (char *next; (next = read_leaf(text, handlers->leaf, &leaf)) != NULL; text = next) {
        for (guint i = 0; i < leaf.count; i++)
            *leaf.ends[i] = '\0';
        leaf.words[leaf.count] = NULL;
        *lines += leaf.lines;
        if (handlers->start != NULL)
            handlers->start(data, handlers->leaf, leaf.words);
        if (handlers->end != NULL)
            handlers->end(data, handlers->leaf);
    }
    return text;
}
