/* line_takers.h: the project's methods that have a [CallerLineNumber] parameter. A call of one
 * would notice that it is in a copy with other line numbers. */
#ifndef MUTATION_SCHEMATA_CSHARP_LINE_TAKERS_H
#define MUTATION_SCHEMATA_CSHARP_LINE_TAKERS_H

#include "source/sites/flat_tree.h"

/* Whether `node` has the name of one. Any thread. The first call's `root` is searched, once. */
gboolean csharp_may_take_line(const char *root, const FlatTree *tree, const Node *node);

#endif
