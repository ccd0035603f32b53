/* suites.h: turns the keys `params`, `defaults`, `lanes` and `suites` into lanes and suites. */
#ifndef CONFIG_SUITES_H
#define CONFIG_SUITES_H

#include "config/node.h"
#include "config/settings.h"

#include <glib.h>

/* `top` is the whole file, or NULL. Its other keys are in `settings` already. */
gboolean suites_read(Settings *settings, Node *top, const SettingsRequest *request, GError **error);

#endif
