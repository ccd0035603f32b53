/* branches.h: the parts of a file that a build may leave out. */
#ifndef SOURCE_SITES_BRANCHES_H
#define SOURCE_SITES_BRANCHES_H

#include "model/mutant.h"
#include "source/sites/flat_tree.h"

/* From `start` up to the next stretch, `branch` is the innermost. It may be NULL. */
typedef struct {
    guint32 start;
    const MutantBranch *branch;
} Stretch;

/* Fills `file->branches`, whose `probe_at` is still an offset in the text. Returns the Stretch
 * array, in order. */
GArray *branches_find(const FlatTree *tree, MutantFile *file);
/* The start of the line after a directive, past continuations and a comment that it opens. */
guint32 branches_end_of_directive(const FlatTree *tree, guint32 start);

#endif
