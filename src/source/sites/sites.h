/* sites.h: finds the mutants of a project, with no build. */
#ifndef SOURCE_SITES_SITES_H
#define SOURCE_SITES_SITES_H

#include "model/mutant.h"
#include "tree/exclusions.h"

#include <glib.h>

/* With neither `paths` nor `all`: the lines that this branch changed. With `paths` and `base`: the
 * changed lines of those. Lists end in NULL, and may be NULL. */
typedef struct {
    const char *root;
    char *const *paths; /* Files or folders as typed: absolute, or from the current folder. */
    gboolean all;
    const char *base;             /* NULL: the default branch. */
    char *const *include;         /* Globs from the root. A file named in `paths` need not fit. */
    char *const *exclude;         /* The same. */
    const Exclusions *exclusions; /* NULL, or the projects to leave out. */
    gboolean arrange;             /* The set-up statements of tests, instead of production code. */
} SitesRequest;

/* A result whose mutants are all pending, those with an `excuse` too. Its findings are about
 * comments and about files that cannot be read or parsed. NULL for a bad request. */
MutationResult *sites_find(const SitesRequest *request, GError **error);

/* Call when the mutants have run. Those that escaped and have an `excuse` become suppressed, and a
 * comment whose mutants were all noticed becomes a finding. `whole` is FALSE for a shard, which
 * cannot know the latter. */
void sites_apply_excuses(MutationResult *result, gboolean whole);

#endif
