/* detect.h: finds the suites of a project that declares none. */
#ifndef CONFIG_DETECT_H
#define CONFIG_DETECT_H

#include "config/settings.h"

#include <glib.h>

/* Adds the suites, unless `declares_suites` is set. With no file and from a subfolder, only those
 * that concern that folder; `root` may then move down to it. Finding none is an error. */
gboolean settings_detect(Settings *settings, GError **error);

/* The same for all of `root`, wherever the current folder is. */
gboolean settings_detect_all(Settings *settings, GError **error);

#endif
