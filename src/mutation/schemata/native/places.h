/* places.h: the piece of C or C++ that is repeated for a mutant, so that the copy means just what
 * the mutated file would. It is never part of an expression: there an arm's type would change its
 * neighbour's, and a swapped operator could not change the precedence. */
#ifndef MUTATION_SCHEMATA_NATIVE_PLACES_H
#define MUTATION_SCHEMATA_NATIVE_PLACES_H

#include "mutation/schemata/splice.h"

typedef enum {
    FORM_BODY, /* A function's whole body, which can hold any mutant. */
    FORM_STATEMENT,
    FORM_CALL,   /* A statement that may be a macro, whose text must stay in its scope. */
    FORM_TRUTH,  /* A condition. */
    FORM_EFFECT, /* An expression whose value is dropped. */
    FORM_VALUE,  /* An expression whose type the mutant leaves alone. */
} Form;

/* What a place's line numbers matter to. */
typedef enum {
    LINES_MAYBE_SEEN, /* Any name may be a macro, and any conversion may take a location. */
    LINES_KEPT,       /* It is likely to, or has other places in it. */
} LineUse;

typedef struct {
    Form form;
    const Node *node;
} Place;

/* NULL, or why the mutant has no place. */
const char *place_find(const Splice *splice, const Mutant *mutant, Place *place);
/* Whether more statements may be put beside this one with no braces around them. */
gboolean place_stands_in_block(const Node *statement);
LineUse place_line_use(const FlatTree *tree, const Node *node);
/* Whether `node` is a call of something that is named as macros are. */
gboolean place_is_macro_call(const FlatTree *tree, const Node *node);
/* NULL, or the directive's name and what follows, if `node` is the token that starts one. */
const char *place_directive(const FlatTree *tree, const Node *node);

#endif
