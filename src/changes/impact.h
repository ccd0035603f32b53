/* impact.h: which of some files concern each suite. */
#ifndef CHANGES_IMPACT_H
#define CHANGES_IMPACT_H

#include "changes/reach.h"

#include <glib.h>

typedef struct {
    guint64 digest;        /* Of the paths and contents of those files. */
    const char *first;     /* NULL if there are none. Borrowed from the paths. */
    gboolean is_unclaimed; /* That one concerns it only because no suite claims it. */
} Impact;

/* One Impact for each of `reaches` (Reach *, complete), which must be those of all suites. `paths`
 * are sorted. `contents` may be NULL. `not_inputs` is as in the settings. */
Impact *impact_weigh(const GPtrArray *reaches, const GPtrArray *paths, const Stamp *contents,
                     const Inventory *inventory, char *const *not_inputs);

#endif
