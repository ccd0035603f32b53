/* xml_leaf.h: xml.c's short cut for runs of elements such as <line number="7" hits="0"/>, of which
 * a coverage report has millions. It takes only the plainest form, and leaves all else to expat.
 * The text is legal UTF-8 and ends in a NUL. */
#ifndef BASE_XML_LEAF_H
#define BASE_XML_LEAF_H

#include "base/xml.h"

/* The place just after a '>' where blanks and a plain empty element of that name follow, or NULL.
 */
char *xml_leaf_find(char *text, const char *name);
/* Tells the handlers of each such element at the start of `text`, which it writes in, and returns
 * what follows them. Adds their line ends to `lines`. */
char *xml_leaf_take(char *text, const XmlHandlers *handlers, gpointer data, gint64 *lines);

#endif
