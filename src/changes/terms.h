/* terms.h: the digests that say on what terms a suite passed, or would pass now. */
#ifndef CHANGES_TERMS_H
#define CHANGES_TERMS_H

#include "changes/candidate.h"
#include "changes/impact.h"

#include <glib.h>

/* `place` is among the settings' suites. */
const Reach *terms_reach(Reuse *reuse, guint place);
/* What `paths` mean for each of the settings' suites. */
Impact *terms_weigh(Reuse *reuse, const GPtrArray *paths, const Stamp *contents);

/* A digest for each candidate, which covers the suites that it needs. `impacts` may be NULL. */
guint64 *terms_of_tools(Reuse *reuse);
guint64 *terms_of_impacts(Reuse *reuse, const Impact *impacts);

/* Gives each candidate its latest pass, and its present terms but for the tools. */
void terms_describe(Reuse *reuse);

#endif
