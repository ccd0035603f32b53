/* contains.h: searches a file's bytes. */
#ifndef TREE_CONTAINS_H
#define TREE_CONTAINS_H

#include <glib.h>

/* The file may be a large program. FALSE if it cannot be read. */
gboolean tree_file_contains(const char *path, const char *text);

#endif
