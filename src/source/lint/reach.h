/* reach.h: what a test does, itself or through the helpers that it calls.
 *
 * A call is matched to its helpers by name alone. A plain call goes to its own file if the name is
 * defined there, and otherwise to all test code of the language. A method of some object is looked
 * for in its own file and in the test code that has no tests itself. The product's own code is not
 * followed. */
#ifndef SOURCE_LINT_REACH_H
#define SOURCE_LINT_REACH_H

#include "source/lint/project.h"

typedef struct {
    /* Bits for what the code in `range` does itself. */
    guint (*look)(const LintFile *file, SourceRange range);
    /* May be NULL. Bits for a call of `name`, which its file does not define. */
    guint (*look_at_call)(const LintFile *file, SourceRange name);
    guint enough; /* Once code has all of these, what it calls does not matter. */
} Probe;

typedef struct {
    LintFile *file;
    const LintTest *test;
    guint bits;
} Reached;

/* Adds to the bits of each Reached, whose files all have the vocabulary `words`. Other files are
 * loaded only if some test has not enough from its own. */
void reach_trace(LintProject *project, const Vocabulary *words, const Probe *probe, GArray *tests);

/* The last word of a definition's name. */
SourceRange reach_short_name(const Code *code, const Definition *definition);

#endif
