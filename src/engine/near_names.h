/* near_names.h: what a filter that matched nothing may have meant. */
#ifndef ENGINE_NEAR_NAMES_H
#define ENGINE_NEAR_NAMES_H

#include <glib.h>

/* Lists the cases of `runs` (SuiteRun *), and returns a next step that names the closest. NULL if
 * there is no filter, or nothing comes close. */
char *near_names_hint(const GPtrArray *runs);

#endif
