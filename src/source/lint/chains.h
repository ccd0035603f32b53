/* chains.h: finds the chains of calls and members that a vocabulary knows.
 *
 * A chain's shape leaves out arguments and type arguments, and joins members with a dot:
 * `expect(f<T>(x))?.not.toBe(1)` has the shape `expect().not.toBe()`, and holds the chain `f()`.
 *
 * Chains come from the code and not from the tree, which has no calls in the body of a C macro or
 * the arguments of a Rust one, and takes many of Dart's for comparisons. */
#ifndef SOURCE_LINT_CHAINS_H
#define SOURCE_LINT_CHAINS_H

#include "source/lint/vocabulary.h"

typedef struct {
    SourceRange range;
    Roles roles;
} Chain;

/* Appends those that have a role, in no order. */
void chains_find(const Code *code, Vocabulary *vocabulary, GArray *chains);

#endif
