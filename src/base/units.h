/* units.h: durations and sizes, as people write and read them. No locale applies. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <glib.h>

/* "250ms", "90s", "1.5m", "1h30m", "7d". A bare number is an error, which has no place. */
gboolean units_parse_duration(const char *text, gint64 *microseconds, GError **error);
/* "700MiB", "2 GB". */
gboolean units_parse_size(const char *text, gint64 *bytes, GError **error);
/* "80%", "72.5", from 0 to 100. A bare number up to 1 is an error: it may be meant as a share. */
gboolean units_parse_percentage(const char *text, double *percent, GError **error);

char *units_format_duration(gint64 microseconds); /* "0.3s", "41.0s", "4m 05s" */
char *units_format_size(gint64 bytes);            /* "1,812 MiB" */

#endif
