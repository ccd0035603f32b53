/* contains.h: whether a folder has a file, and what the file says. */
#ifndef TREE_CONTAINS_H
#define TREE_CONTAINS_H

#include <glib.h>

/* Anything of that name counts. */
gboolean tree_has_file(const char *folder, const char *name);

/* The file may be a large program. FALSE if it cannot be read. */
gboolean tree_file_contains(const char *path, const char *text);

/* The text of a file that a person wrote; NULL if it is missing, unreadable or huge. */
char *tree_read_file(const char *folder, const char *name);

#endif
