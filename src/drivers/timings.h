/* timings.h: brings the project's timings file up to date from past runs. */
#ifndef DRIVERS_TIMINGS_H
#define DRIVERS_TIMINGS_H

#include <glib.h>

typedef struct {
    guint timed;       /* Suites that ran whole. */
    guint passed_over; /* Those that did not, and keep what time they had. */
} TimingsUpdate;

/* `runs` holds bundles' names or paths, and ends in NULL; with none, it is the latest. Fails, and
 * leaves the file as it is, if no suite in them ran whole. */
gboolean timings_update(const char *root, char *const *runs, TimingsUpdate *update, GError **error);

#endif
