/* graft.h: Rust keeps tests in the file of the code that they test. This joins one version's code
 * to another's tests. */
#ifndef MUTATION_RED_GRAFT_H
#define MUTATION_RED_GRAFT_H

#include "source/parse.h"

/* A quick look, which may wrongly say yes. */
gboolean graft_has_tests(const SourceFile *file);

/* A file at `path`: `base` without its top-level test items, and then, from `*shift` on, the text
 * of `head` with all else blanked. NULL if either cannot be parsed. */
SourceFile *graft_tests(SourceFile *head, const char *path, GBytes *base, guint32 *shift);

#endif
