/* search.h: the search of one file for places to mutate, shared by the files that do its parts. */
#ifndef SOURCE_SITES_SEARCH_H
#define SOURCE_SITES_SEARCH_H

#include "model/mutant.h"
#include "source/sites/flat_tree.h"

/* A mutant in the making. Offsets are in the text. */
typedef struct {
    MutantOperator operator_;
    guint32 start, end;
    char *replacement;
    const Node *node; /* For OPERATOR_BODY the body, which may be more than it replaces. */
    const char *test;
} Site;

typedef struct {
    const FlatTree *tree;
    const Dialect *dialect;
    GArray *sites;     /* Site */
    GHashTable *names; /* See names.c. */
} Search;

/* search.c */
void search_start(Search *search, const FlatTree *tree);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)
/* Adds the sites of all operators but OPERATOR_ARRANGE. */
void search_product(Search *search);
/* Does nothing if `replacement` would change nothing. The site's node is the span's first. */
Site *search_add(Search *search, MutantOperator operator_, Span span, const char *replacement);

/* names.c: what the declarations in this file tell of a name. */
typedef enum {
    NAME_TEXT = 1 << 0,
    NAME_POINTER = 1 << 1,
    NAME_NEEDS_VALUE = 1 << 2, /* The compiler checks that it gets one. */
} NameFacts;

typedef enum {
    NAME_UNKNOWN,
    NAME_OF_FILE,
    NAME_LOCAL,
} NameOwner;

void names_collect(Search *search);
NameFacts names_facts(const Search *search, const Node *use);
NameOwner names_owner(const Search *search, const Node *identifier);
/* Whether no earlier statement of its function binds this name. */
gboolean names_is_first(const Search *search, const Node *use);

/* left_out.c */
/* Logging, assertions, test code and their like: nothing at or below it is mutated. */
gboolean is_left_out(const Search *search, const Node *node);
gboolean starts_quietly(const FlatTree *tree, Span span);
gboolean is_test_code(const FlatTree *tree);
/* Whether `comparison` only picks the larger or smaller of its operands. */
gboolean picks_extreme(const FlatTree *tree, const Node *comparison);

/* expressions.c */
void search_operators(Search *search, const Node *node);
void search_prefix(Search *search, const Node *node);
void search_literal(Search *search, const Node *node);
void search_macro(Search *search, const Node *definition);
gboolean is_comparison(const FlatTree *tree, const Node *node);

/* conditions.c */
void search_condition(Search *search, const Node *node);
Span condition_of(const Node *node);
/* The first node in `span` that makes a name usable on one side of a condition only. */
const Node *binding_in(const Search *search, Span span);

/* statements.c */
/* The first statement of a block, past a docstring; its siblings are the others. */
const Node *block_first(const Node *block);
gboolean is_removable(const Search *search, const Node *statement);
Site *search_removal(Search *search, const Node *statement, MutantOperator operator_);

/* functions.c */
void search_return(Search *search, const Node *node);
void search_body(Search *search, const Node *function);
/* Of it or the nearest named one around it; NULL if there is none. */
char *function_name(const FlatTree *tree, const Node *function);

/* arrange.c */
void search_arrangement(Search *search, SourceRange body, const char *test);

#endif
