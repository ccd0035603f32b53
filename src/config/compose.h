/* compose.h: writes settings as the text of a proctor.yaml, for `init`. */
#ifndef CONFIG_COMPOSE_H
#define CONFIG_COMPOSE_H

#include "config/settings.h"

/* A short, commented file that loads to the same suites as these detected ones. */
char *settings_compose(const Settings *settings);
/* Appends `text` as a YAML scalar, quoted only if it has to be. */
void settings_compose_text(GString *out, const char *text);

#endif
