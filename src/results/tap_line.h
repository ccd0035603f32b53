/* tap_line.h: the grammar of single TAP lines. Each `text` starts after the line's indentation. */
#ifndef RESULTS_TAP_LINE_H
#define RESULTS_TAP_LINE_H

#include <glib.h>

typedef struct {
    gboolean ok, skip, todo;
    gboolean opens_block; /* Its subtests follow it, in braces. */
    guint32 number;       /* 0 if it has none. */
    float seconds;
    const char *description; /* Unescaped; may be empty. */
    const char *reason;      /* NULL, or what follows SKIP or TODO. */
} TapPoint;

/* These look no further than the line's end, which may be a NUL or a line break. */
gboolean tap_is_point(const char *text);
gboolean tap_read_plan(const char *text, guint32 *count);
gboolean tap_is_version(const char *text);
const char *tap_bail_out_reason(const char *text); /* NULL if it is another line. */

/* `text` is a point, and ends in a NUL. It is changed, and the result points into it. */
TapPoint tap_read_point(char *text);

#endif
