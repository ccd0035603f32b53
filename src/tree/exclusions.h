/* exclusions.h: the folders that the user has taken out, by pattern or with a marker file. Paths
 * are relative to the project root. */
#ifndef TREE_EXCLUSIONS_H
#define TREE_EXCLUSIONS_H

#include <glib.h>

/* Either list may be NULL. */
typedef struct {
    /* Globs. One with a slash or a double star is for the path, any other for the folder's name. */
    char **projects;
    char **markers; /* File names, besides proctor_skip.yaml. */
} Exclusions;

void exclusions_clear(Exclusions *exclusions);

/* Whether one of `patterns` names `path`, or a folder above it. */
gboolean exclusions_match(char *const *patterns, const char *path);
gboolean exclusions_is_marker(const Exclusions *exclusions, const char *file_name);
/* Whether `path` is in or below a folder with a marker. The root's own does not count: whoever
 * runs proctor there means it. `seen`, from exclusions_new_memo(), saves asking twice. */
gboolean exclusions_marked(const Exclusions *exclusions, const char *root, const char *path,
                           GHashTable *seen);
GHashTable *exclusions_new_memo(void);

#endif
