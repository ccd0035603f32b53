/* xml.h: reads XML, as a stream of events or, for a small file, as a tree.
 *
 * Real tools write characters that XML forbids, so a control character, raw or as a reference,
 * reads as its symbol (U+2400 and up), and any other bad character as U+FFFD. Element names lose
 * their namespace prefix. Nothing outside the document is ever loaded. */
#ifndef BASE_XML_H
#define BASE_XML_H

#include "base/text.h"

#include <glib.h>

enum {
    XML_DEPTH_LIMIT = 1000,
    XML_TAG_LIMIT = 64 << 20, /* Bytes in one tag or comment. Text between tags has no limit. */
};

/* Name, value, name, value, ..., NULL. */
typedef const char *const *XmlAttributes;

/* NULL when it is absent. */
const char *xml_attribute(XmlAttributes attributes, const char *name);

/* Any may be NULL. Arguments are borrowed for the call. Text comes in pieces, with no NUL. */
typedef struct {
    void (*start)(gpointer data, const char *name, XmlAttributes attributes);
    void (*end)(gpointer data, const char *name);
    void (*text)(gpointer data, const char *text, gsize length);
    /* NULL, or the name of the empty elements that make up most of the document, which are then
     * read several times as fast. The blanks before them may not be told as text. */
    const char *leaf;
} XmlHandlers;

typedef enum {
    XML_WHOLE,
    XML_CUT_SHORT,
    XML_MALFORMED,
    XML_REFUSED, /* It declares entities, is past a limit, or could not be read. */
} XmlOutcome;

/* Reads one document, and leaves what follows its root element unread. Any outcome but XML_WHOLE
 * sets `error`. */
XmlOutcome xml_stream(TextSource *source, const XmlHandlers *handlers, gpointer data,
                      GError **error);

typedef struct XmlNode {
    char *name;
    char **attributes;
    char *text;          /* What is directly inside it, trimmed; never NULL. */
    GPtrArray *children; /* XmlNode * */
    struct XmlNode *parent;
} XmlNode;

/* The root element of a whole, well-formed document. */
XmlNode *xml_read_file(const char *path, GError **error);
XmlNode *xml_read_bytes(const char *bytes, gsize length, const char *origin, GError **error);
void xml_node_free(XmlNode *root); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlNode, xml_node_free)

/* These accept a NULL node, and ignore the letter case of names, as MSBuild does. */
const char *xml_node_attribute(const XmlNode *node, const char *name);
/* The first element of that name at any depth below `node`, or NULL. */
const XmlNode *xml_node_find(const XmlNode *node, const char *name);
/* All of them, in document order. The caller owns the array, and borrows the nodes. */
GPtrArray *xml_node_find_all(const XmlNode *node, const char *name);

#endif
