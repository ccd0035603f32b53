/* edits.h: puts a trial's edits into files. Their paths are absolute. */
#ifndef MUTATION_TRIAL_EDITS_H
#define MUTATION_TRIAL_EDITS_H

#include "journal/journal.h"
#include "mutation/trial.h"

#include <glib.h>

/* With no `journal` nothing can undo them, which is right only in a view. */
gboolean edits_apply(const TrialEdit *edits, guint count, Journal *journal, GError **error);

#endif
