/* dry_run.h: the commands that a plan would run, found without running any. */
#ifndef ENGINE_DRY_RUN_H
#define ENGINE_DRY_RUN_H

#include "engine/options.h"
#include "plan/plan.h"

#include <glib.h>

typedef struct {
    const Suite *suite;  /* NULL for the project's build. */
    GPtrArray *commands; /* char * */
    GPtrArray *notes;    /* char *: why it is left out, or why not all is known yet. */
} Rehearsal;

/* Rehearsal *, in the order that they would start. */
GPtrArray *dry_run(const Settings *settings, const Plan *plan, const RunOptions *options,
                   GError **error);

#endif
