/* history_suggest.h: what `history --suggest` prints. */
#ifndef CLI_HISTORY_SUGGEST_H
#define CLI_HISTORY_SUGGEST_H

#include "drivers/suggest.h"

#include <glib.h>

/* In the shape of proctor.yaml. */
void suggestions_append_yaml(GString *out, const Suggestions *suggestions,
                             const Settings *settings);
void suggestions_append_json(GString *out, const Suggestions *suggestions);

#endif
