/* detect_fallback.h: `npm test` and `make test`, for projects that no runner knows. */
#ifndef CONFIG_DETECT_FALLBACK_H
#define CONFIG_DETECT_FALLBACK_H

#include "model/suite.h"

#include <glib.h>

/* Adds to `suites`, which holds what the runners found, a plain command for each package.json or
 * Makefile among `files` whose tests are not those over again. */
void detect_fallbacks(const char *root, const GPtrArray *files, GPtrArray *suites);

/* The folder that a detected suite's project starts in, relative to the root. */
char *detected_folder(const char *root, const Suite *suite);

#endif
