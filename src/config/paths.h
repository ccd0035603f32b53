/* paths.h: expands the variables in `each`, `path` and `cwd`, which must be known before a run. */
#ifndef CONFIG_PATHS_H
#define CONFIG_PATHS_H

#include "config/layers.h"

#include <glib.h>

/* Both fail on a variable that is not set. If the suite may well never run, they leave the text as
 * it is and set `unready` instead. */
gboolean paths_expand_each(Suite *suite, const Layers *layers, const char *root, GError **error);
/* `cwd`, and `path` unless it is a match of `each`. */
gboolean paths_expand(Suite *suite, const Layers *layers, const char *root, GError **error);

#endif
