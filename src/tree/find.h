/* find.h: the files and folders that a glob names. */
#ifndef TREE_FIND_H
#define TREE_FIND_H

#include <glib.h>

/* Sorted paths (char *), relative to `folder` unless the pattern is absolute. Reads only folders
 * that the pattern can reach. A double star enters no link, and neither .git nor .proctor. A
 * pattern that ends in a slash finds only folders. */
GPtrArray *tree_find(const char *folder, const char *pattern);

/* The paths (char *) that `words` name, for a shell that leaves wildcards alone. A pattern that
 * matches nothing stays, to be named as missing. */
GPtrArray *tree_expand_words(char *const *words);

/* Sorts an array of char * by their bytes. */
void tree_sort_paths(GPtrArray *paths);

#endif
