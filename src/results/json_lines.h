/* json_lines.h: what the formats with one JSON event a line share. */
#ifndef RESULTS_JSON_LINES_H
#define RESULTS_JSON_LINES_H

#include "base/json.h"
#include "results/format.h"

#include <glib.h>

/* Whether the line at `text` starts an object and holds `mark` early on. */
gboolean json_line_has(const char *text, const char *mark);

/* The event on a line, or NULL for any other text. A line that `is_event` takes for one of the
 * format's own, or that the input ends in, is a defect of the report if it is not whole. */
Json *json_line_read(const TextSource *source, const TextLine *line,
                     gboolean (*is_event)(const char *text), Report *report);

#endif
