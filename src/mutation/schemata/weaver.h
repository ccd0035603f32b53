/* weaver.h: what the schemata engine knows about one language. A weaver is one folder and one row.
 *
 * A weaver writes text and describes processes. It starts none, and decides nothing about a
 * mutant but whether it can be placed. docs/schemata.md says what its runtime must do. */
#ifndef MUTATION_SCHEMATA_WEAVER_H
#define MUTATION_SCHEMATA_WEAVER_H

#include "model/mutant.h"
#include "model/step.h"
#include "runners/job.h"

#include <glib.h>

/* One mutant's part in a woven file. The engine sets the first two, and the weaver the rest. */
typedef struct {
    const Mutant *mutant;
    guint number; /* Turns it on. From 0, and unique in the run. */

    const char *refusal; /* NULL if it was placed; otherwise static words that say why not. */
    /* The counter that rises whenever the mutant, if it were on, could make a difference: the
     * `number` of one of the file's strands. Mutants of one place share it. */
    guint counter;
    /* The lines of the woven file, as a compiler reports them, whose errors are this mutant's. */
    guint first_line, last_line;
    /* Those lines have this mutant alone, as the naive engine would write it. So an error in them
     * shows that it is uncompilable. */
    gboolean is_verbatim;
} Strand;

typedef struct {
    const char *root;           /* The project's, absolute. */
    const char *runtime_folder; /* Absolute and outside the project; holds `Weaver.runtime`. */
    guint strand_count;         /* In the whole run. */
    gboolean keeps_lines;       /* See `Weaver.moves_lines`. */
} Loom;

enum {
    LOOM_LINE_SHIFT = 1000000,
};

typedef struct {
    const char *name;
    const char *text;
} RuntimeFile;

/* Only `languages` and `weave` are required. */
typedef struct {
    const char *const *languages; /* As in MutantFile. Ends with NULL. */
    const RuntimeFile *runtime;   /* Ends with a NULL name. */
    /* Copies get lines of their own, and LOOM_LINE_SHIFT is added to all, unless the loom says to
     * keep them. So a test that minds line numbers fails with no mutant on, and not only with one.
     */
    gboolean moves_lines;

    /* Any thread. The file with the mutants of `strands`, which are in the file's order. With none
     * of them on it behaves as the original does. NULL if every one was refused. */
    GBytes *(*weave)(const Loom *loom, const MutantFile *file, Strand *strands, guint count);

    /* Given a step that the suite's runner planned for all its cases, adds a Step * for each warm
     * host that together run the same cases. Only their `argv`, `cwd` and `env` count. FALSE if it
     * has no host for that step, which then runs in a new process for each mutant. */
    gboolean (*host)(const Loom *loom, RunnerJob *job, const Step *planned, GPtrArray *hosts);
    /* Asked before `host`, with the last host of the same suite. TRUE if it has made that one run
     * the step's cases too, which spares a suite of many small steps as many hosts. */
    gboolean (*join)(const RunnerJob *job, const Step *planned, Step *host);
} Weaver;

/* NULL if only the naive engine serves the language. */
const Weaver *weaver_for(const char *language);

#endif
