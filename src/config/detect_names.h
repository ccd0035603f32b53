/* detect_names.h: names for detected suites. */
#ifndef CONFIG_DETECT_NAMES_H
#define CONFIG_DETECT_NAMES_H

#include <glib.h>

/* Gives each Suite * the shortest name that tells it from the others: its tool's for a project at
 * the root, else its folder's. A name that the runner chose, other than its own, comes first. */
void detect_name_suites(const char *root, GPtrArray *suites);

#endif
