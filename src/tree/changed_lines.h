/* changed_lines.h: the lines that this branch has changed since it left its base, as they are in
 * the working tree now: committed, staged, edited or untracked. Renames are followed, also those
 * that git has not been told of. A change of line ends alone is none. Submodules are not entered.
 */
#ifndef TREE_CHANGED_LINES_H
#define TREE_CHANGED_LINES_H

#include <glib.h>

typedef struct {
    guint first, last; /* From 1, and both included. */
} LineRange;

typedef struct {
    char *path;     /* From the root. */
    char *old_path; /* Its path at the fork point; NULL for a new file. */
    gboolean deleted;
    /* LineRange of added or rewritten lines, in order. A new or binary file has one, which ends at
     * G_MAXUINT. A file that was only renamed, or only lost lines, has none. */
    GArray *ranges;
    GArray
        *removals; /* guint: lines were removed, and none added, after this line; 0 is the top. */
} ChangedFile;

typedef struct {
    char *base;       /* As given, or the default that was chosen. */
    char *fork;       /* The hash of the commit that the tree is compared with. */
    GPtrArray *files; /* ChangedFile *, sorted by path. */
} ChangedLines;

/* Of the files below `root`, an absolute folder in a git working tree. A NULL `base` stands for
 * fork_default_base(). */
ChangedLines *changed_lines_read(const char *root, const char *base, GError **error);
void changed_lines_free(ChangedLines *changed); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChangedLines, changed_lines_free)

/* NULL for a file that has not changed. */
const ChangedFile *changed_lines_find(const ChangedLines *changed, const char *path);

/* Whether one of the lines `first` to `last` was added or rewritten. Both accept a NULL `file`. */
gboolean changed_file_has(const ChangedFile *file, guint first, guint last);
/* The same, or whether lines were removed between two of them. */
gboolean changed_file_touches(const ChangedFile *file, guint first, guint last);

#endif
