/* places.h: how much C# has to be copied for a mutant, so that the copy means what the mutated file
 * would, the original keeps its meaning, and a compiler's error about the mutant is in the copy. */
#ifndef MUTATION_SCHEMATA_CSHARP_PLACES_H
#define MUTATION_SCHEMATA_CSHARP_PLACES_H

#include "model/mutant.h"
#include "source/sites/flat_tree.h"

typedef enum {
    FORM_STATEMENT, /* A statement or a function's body, chosen by `if`. */
    FORM_ARROW,     /* `=> …;`, which becomes a body. */
    FORM_CONDITION, /* That of a statement, chosen by `?:`. */
    FORM_VALUE,     /* An initializer or an argument, chosen by `?:`. */
} Form;

typedef struct {
    const Node *node; /* NULL if there is no such place. */
    Form form;
    const Node *type; /* For FORM_VALUE: what it is converted to. NULL if it keeps its own. */
} Place;

/* `node` is the innermost that holds the mutant. */
Place csharp_place(const FlatTree *tree, const Node *node, MutantOperator operator_);

/* Whether `return` needs a value there. Not for a lambda. */
gboolean csharp_returns_value(const FlatTree *tree, const Node *function);
/* The first of `types` below `node`, outside any function there. */
const Node *csharp_find(const Node *node, const char *types);

#endif
