/* needs.h: checks that what suites need exists, and that they can all start in some order. */
#ifndef CONFIG_NEEDS_H
#define CONFIG_NEEDS_H

#include "config/node.h"
#include "config/settings.h"

#include <glib.h>

/* `sources` maps each Suite * that has `needs` to that key's Node *. `left_out` holds the names
 * (char *) of excluded suites, which may be needed and then hold nothing up. */
gboolean needs_check(const Settings *settings, GHashTable *sources, const GPtrArray *left_out,
                     GError **error);

#endif
