/* evidence.h: brings the shards' logs and files into the merged bundle, so that it stands alone. */
#ifndef SHARDS_EVIDENCE_H
#define SHARDS_EVIDENCE_H

#include "shards/roll_call.h"
#include "store/bundle.h"

#include <glib.h>

/* Call before the results are joined: it moves their log spans to the merged log. */
gboolean evidence_gather(const RollCall *call, Bundle *bundle, GError **error);

#endif
