/* sides.h: which of a branch's files are tests and which production, and the tree that has the
 * branch's tests on the base's production code. */
#ifndef MUTATION_RED_SIDES_H
#define MUTATION_RED_SIDES_H

#include "mutation/red/red.h"

/* Fills `branch->files`, from its changes and its discovery. */
gboolean sides_read(Branch *branch, GError **error);
void branch_file_free(gpointer file);

/* Whether it is a program or a script of tests in which none is discovered. */
gboolean branch_file_is_one_test(const BranchFile *file);
/* Whether `test`, which is in `file`, is part of what the base is given. */
gboolean branch_file_gives(const BranchFile *file, const SourceTest *test);

/* The edits (TrialEdit) that make that tree, as the files' states now have it. */
GArray *sides_edits(const Branch *branch);

#endif
