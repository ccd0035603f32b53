/* python.h: the parts of Python's weaver. */
#ifndef MUTATION_SCHEMATA_PYTHON_PYTHON_H
#define MUTATION_SCHEMATA_PYTHON_PYTHON_H

#include "mutation/schemata/splice.h"

extern const Weaver weaver_python;

/* weave.c */
GBytes *python_weave(const Loom *loom, const MutantFile *file, Strand *strands, guint count);

/* lines.c: Python has no #line, and `if` must start a line. */

/* Whether only indentation stands before `node` on its line. */
gboolean python_starts_line(const FlatTree *tree, const Node *node);
/* A line end, and the indentation of the line that `node` starts on. */
char *python_next_line(const FlatTree *tree, const Node *node);
/* `added` has the number of line ends that were put into each line, from 1. Drops as many empty
 * lines and comments, the nearest first, so that the code after them keeps its numbers. */
void python_take_back_lines(Splice *splice, const guint *added);

#endif
