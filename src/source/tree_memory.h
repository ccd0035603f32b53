/* tree_memory.h: counts the memory that tree-sitter holds. It has no limit of its own, and aborts
 * when an allocation fails. */
#ifndef SOURCE_TREE_MEMORY_H
#define SOURCE_TREE_MEMORY_H

#include <glib.h>

/* Does nothing the second time. */
void tree_memory_start(void);
/* The bytes that it has taken on this thread, less those that it has freed there. Only a difference
 * of two readings has a meaning. */
gint64 tree_memory_held(void);

#endif
