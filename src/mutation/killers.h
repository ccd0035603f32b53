/* killers.h: guesses which tests will kill a mutant, from their names and from earlier kills. A
 * guess only changes the order of work. Any thread may call these. */
#ifndef MUTATION_KILLERS_H
#define MUTATION_KILLERS_H

#include "model/mutant.h"

#include <glib.h>

typedef struct Killers Killers;

/* Borrows `baseline`, and the texts of a guess are its own. */
Killers *killers_new(const RunResult *baseline);
void killers_free(Killers *killers);

void killers_learn(Killers *killers, const Mutant *mutant, const char *suite, const char *name);

typedef struct {
    GPtrArray *suite_order; /* Ids, the likeliest first. */
    const char *suite;      /* NULL, or that of `cases`: a few that are worth a run of their own. */
    GPtrArray *cases;
} Guess;

/* For a set-up statement, `cases` are those of its own test. */
Guess killers_guess(Killers *killers, const Mutant *mutant);
void guess_clear(Guess *guess);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Guess, guess_clear)

typedef enum {
    ALONE_UNKNOWN,
    ALONE_PASSES,
    ALONE_FAILS, /* They need other tests to run first, so they are not guessed again. */
} Alone;

/* How the guessed cases do by themselves, on the unchanged code. */
Alone killers_alone(Killers *killers, const Guess *guess);
void killers_set_alone(Killers *killers, const Guess *guess, Alone alone);

#endif
