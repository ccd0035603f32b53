/* dialect.h: what finding mutants needs to know of a language. dialects.c has a row for each.
 *
 * These are tables and not queries: to compile a query for C# or C++ takes longer than to find
 * all the mutants of a diff. A list is words with a space between them, in which a "%" at either
 * end of a word stands for any text. */
#ifndef SOURCE_SITES_DIALECT_H
#define SOURCE_SITES_DIALECT_H

#include "source/language.h"

#include <glib.h>

/* What a type of node is for. One type may have several roles. */
typedef enum {
    ROLE_OPAQUE,   /* Holds no mutant: types, patterns, attributes, assertions. */
    ROLE_FUNCTION, /* Lambdas too. */
    ROLE_LAMBDA,   /* Naming no type does not make it void. */
    ROLE_BLOCK,    /* Its children are statements. */
    ROLE_BRANCH,
    ROLE_LOOP,
    ROLE_CASE,   /* Its `value` must stay distinct from its neighbours'. */
    ROLE_SIMPLE, /* A statement that is one expression. */
    ROLE_EFFECT, /* An expression or statement that changes something. */
    ROLE_ASSIGNMENT,
    ROLE_RETURN,
    ROLE_YIELD,
    ROLE_INERT,    /* A statement that is no body worth removing. */
    ROLE_OPERATOR, /* Has an operator between or beside its operands. */
    ROLE_PREFIX,
    ROLE_NUMBER,
    ROLE_BOOLEAN,
    ROLE_STRING,
    ROLE_TABLE,
    ROLE_DECLARATOR, /* Brings the names among its children into being. */
    ROLE_BINDING,    /* In a condition, makes a name usable on one side only. */
    ROLE_COUNT,
} Role;

/* What a function of some type can be made to return. "" is for one that returns nothing. */
typedef struct {
    const char *types; /* A list, each without its blanks. NULL ends the table. */
    const char *values[2];
} TypeValues;

typedef struct {
    const char *key;
    const char *roles[ROLE_COUNT]; /* Lists of the grammar's node types. */
    const char *truth[2];          /* True, then false. */

    const TypeValues *values;
    const char *untyped;  /* The value for a function that names no type; NULL if none is safe. */
    const char *promises; /* A list of the types that an async function wraps its result in. */

    /* What takes a removed statement's place; NULL keeps it, under `if false`, for the compiler. */
    const char *nothing;
    const char *trap;

    gboolean rejects_unused;      /* Names and imports must stay in use. */
    gboolean rejects_unreachable; /* A loop's condition may not be a constant. */
    gboolean rejects_unassigned;
    gboolean narrows_null; /* Comparing a name with null changes its type. */
    gboolean has_preprocessor;
} Dialect;

const Dialect *dialect_of(const Language *language);
/* `list` may be NULL. */
gboolean list_has(const char *list, const char *word, gsize length);

#endif
