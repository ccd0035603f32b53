/* build_state.h: whether the build for one choice of parameters still matches the files.
 *
 * Call order: new and check; if it is to be built, begin, then finish after a success. The caller
 * keeps other builds of the project out meanwhile. */
#ifndef HOST_BUILD_STATE_H
#define HOST_BUILD_STATE_H

#include <glib.h>

typedef struct BuildState BuildState;

/* Copied. Lists end in NULL; `outputs` may be NULL. */
typedef struct {
    const char *root;
    const char *folder; /* Of the project's stamps. */
    char *const *command;
    char *const *params;
    char *const *inputs, *const *outputs; /* Globs, expanded. */
} BuildRecipe;

BuildState *build_state_new(const BuildRecipe *recipe);
void build_state_free(BuildState *state); /* Accepts NULL. */

/* NULL if it is fresh. Otherwise the reason, and `changes` gets a line (char *) for each file. */
char *build_state_check(BuildState *state, GPtrArray *changes, GPtrArray *notes);

/* Withdraws the stamp. With no outputs to tell by, it also withdraws those of other parameters,
 * except for the BuildState * in `companions`, which are meant to exist side by side. */
void build_state_begin(BuildState *state, const GPtrArray *companions);
/* Fails if a declared output was not made. A stamp that cannot be written is only a note. */
gboolean build_state_finish(BuildState *state, GPtrArray *notes, GError **error);

/* Once it is fresh or finished: NULL, or the last run that passed, if that had another build. */
char *build_state_other_pass(const BuildState *state);
void build_state_record_pass(const BuildState *state, const char *run);

#endif
