/* fabric.h: the woven build. It weaves the files, takes out what does not compile, and keeps the
 * build if the tests give the baseline's results with it. */
#ifndef MUTATION_SCHEMATA_FABRIC_H
#define MUTATION_SCHEMATA_FABRIC_H

#include "mutation/lab.h"
#include "mutation/schemata/weaver.h"

#include <glib.h>

/* The `refusal` of a strand in whose lines the compiler found an error. */
extern const char fabric_not_compiled[];
/* And that of one with which the woven build failed, for a cause that no line shows. */
extern const char fabric_differs[];

/* One file. */
typedef struct {
    const MutantFile *file;
    const Weaver *weaver; /* May be NULL. */
    Strand *strands;
    guint count;
    GBytes *woven;     /* NULL if it has no strand that is placed. */
    gboolean is_stale; /* It has lost a strand since it was woven. */
} Cloth;

typedef struct {
    Strand *strands; /* One for each mutant, at its number. */
    char **errors;   /* For each: NULL, or the compiler's error in its verbatim lines. */
    guint count;
    Cloth *cloths;
    guint cloth_count;
    const char *root;

    Trial *trial;         /* The one that made the build. NULL if there is none. */
    char *trouble;        /* NULL, or how the build failed that no rollback could mend. */
    guint horizon;        /* Strands from this number on are left out, while a culprit is sought. */
    gboolean keeps_lines; /* For the Loom. */
} Fabric;

/* Borrows both. Strands of a language with no weaver are refused at once. */
Fabric *fabric_new(const MutationResult *result, const char *root);
void fabric_free(Fabric *fabric); /* Accepts NULL. */

/* From a LabStandIn. Both say whether there is a woven build. The second, after the first has
 * failed, looks for functions whose weaving is the cause, and leaves those out. */
gboolean fabric_lay(Fabric *fabric, Lab *lab);
gboolean fabric_mend(Fabric *fabric, Lab *lab);

gboolean fabric_has_placed(const Fabric *fabric);
/* Refuses all that are still placed. */
void fabric_refuse(Fabric *fabric, const char *why);
void cloth_refuse(Cloth *cloth, const char *why);
/* Whether the error that took the strand out would also fail the naive engine's build. */
gboolean fabric_is_uncompilable(const Fabric *fabric, const Strand *strand);

#endif
