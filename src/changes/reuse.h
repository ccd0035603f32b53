/* reuse.h: decides which suites of a plan need not run, and records the passes of those that did.
 *
 * Call order: new; review after `build.run`; begin_suites when the first suite starts; record once
 * the run is judged. All but new accept NULL, and do nothing then. */
#ifndef CHANGES_REUSE_H
#define CHANGES_REUSE_H

#include "changes/inventory.h"
#include "engine/options.h"
#include "plan/plan.h"

#include <glib.h>

typedef struct {
    gboolean only_changed; /* Otherwise everything runs, and is recorded if that costs little. */
    const char *base;      /* NULL, or the branch whose diff chooses the suites. */
    gboolean explains;     /* Each suite that runs gets a note that says why. */
    InventoryRequest inventory;
} ReuseRequest;

typedef struct Reuse Reuse;

/* Borrows the arguments, and marks the plan's suites. Fails only for a bad `base`. */
Reuse *reuse_new(const Settings *settings, Plan *plan, const RunOptions *options,
                 const ReuseRequest *request, GError **error);
void reuse_free(Reuse *reuse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reuse, reuse_free)

/* For results other than passes, which are kept elsewhere. Marks and stores nothing. NULL if no
 * inventory can be taken. */
Reuse *reuse_describe(const Settings *settings, Plan *plan);
/* After that: of the files, settings, variables and tools of the plan's suite at `place`. */
guint64 reuse_digest(const Reuse *reuse, guint place);

/* Whether no suite and no build is left to run. */
gboolean reuse_covers_all(const Reuse *reuse);
/* Whether the build changed what a reused suite depends on. The plan then has that suite run. */
gboolean reuse_review(Reuse *reuse);
void reuse_begin_suites(Reuse *reuse);
/* Adds the notes that the user must hear, so it comes before the result is written. */
void reuse_end_suites(Reuse *reuse, RunResult *result);
void reuse_record(Reuse *reuse, const RunResult *result);

/* NULL if none could be taken. */
Inventory *reuse_inventory(const Reuse *reuse);
/* What the settings say that a run writes, or that no test reads. */
const Patterns *reuse_declared_writes(const Reuse *reuse);
/* After end_suites: NULL, or the paths (char *) that changed during the run. */
const GPtrArray *reuse_touched(const Reuse *reuse);

#endif
