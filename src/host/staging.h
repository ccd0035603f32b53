/* staging.h: files that stay in place after the suite, and are brought up to date by the next.
 *
 * proctor remembers what it staged at each target. It overwrites or removes only that; anything
 * else that is in the way is saved first, and a note (char *) says where. */
#ifndef HOST_STAGING_H
#define HOST_STAGING_H

#include "journal/journal.h"

#include <glib.h>

/* The writes are at or below `target`, which the caller's journal claims. */
gboolean staging_update(const char *target, const JournalWrite *writes, guint count,
                        GPtrArray *notes, GError **error);

#endif
