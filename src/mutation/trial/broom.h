/* broom.h: inside a confinement that `is_reused`, puts back what a run has changed in the views. */
#ifndef MUTATION_TRIAL_BROOM_H
#define MUTATION_TRIAL_BROOM_H

#include "os/confine.h"

#include <glib.h>

typedef struct Broom Broom;

/* The views are to stay as they are now. Only files that were made in `scratch` until now may
 * change freely: they are the host's own. */
Broom *broom_new(const OsConfinement *plan, const char *scratch);
void broom_free(Broom *broom); /* Accepts NULL. */

/* FALSE if something is left changed. `*has_rewritten` says whether a file had to be put back that
 * may hold the tests' data: it is no tool's cache, and not proctor's. */
gboolean broom_sweep(Broom *broom, gboolean *has_rewritten);

/* Inside a confinement that `keeps`: when the last such file whose path matches `pattern` was
 * changed or removed, in the terms of `OsFileInfo.changed_ns`. 0 if none was. */
gint64 broom_last_change(const OsConfinement *plan, const char *pattern);

#endif
