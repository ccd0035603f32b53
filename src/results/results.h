/* results.h: reads a test tool's report, in any known format. Judging it is the verdict's job. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "model/report.h"

#include <glib.h>

/* The names of the formats, ending in NULL. */
const char *const *results_format_names(void);

/* Streams the file at `path` into a new report. A NULL `format` means what the content shows.
 * A report that is malformed or cut short gives the cases so far, and its `defect`; so does an
 * empty file. NULL and an error mean that the file cannot be opened, is of no known format, or is
 * refused (entity declarations, or past a limit). Safe to call from several threads. */
Report *results_read_file(const char *path, const char *format, GError **error);

/* The same for `length` bytes in memory. `origin` names them in errors. */
Report *results_read_bytes(const char *bytes, gsize length, const char *origin, const char *format,
                           GError **error);

#endif
