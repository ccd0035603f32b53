/* script.h: what the files of the weaver for JavaScript and TypeScript share. */
#ifndef MUTATION_SCHEMATA_SCRIPT_SCRIPT_H
#define MUTATION_SCHEMATA_SCRIPT_SCRIPT_H

#include "mutation/schemata/splice.h"

/* place.c */

/* In the order in which they nest where they have the same range. */
typedef enum {
    SCRIPT_BODY,
    SCRIPT_STATEMENT,
    SCRIPT_EXPRESSION,
} ScriptPlaceKind;

/* What is switched as a whole. */
typedef struct {
    ScriptPlaceKind kind;
    const Node *node;
    const Node *leads; /* NULL, or the statement that starts with this expression. */
} ScriptPlace;

/* NULL, or the words for Strand.refusal. */
const char *script_place_find(const Splice *splice, const Mutant *mutant, ScriptPlace *place);

/* hosts.c: Weaver.host. */

gboolean script_host(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts);

#endif
