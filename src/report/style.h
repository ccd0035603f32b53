/* style.h: colour and columns on a terminal. All text that passes through here is escaped. */
#ifndef REPORT_STYLE_H
#define REPORT_STYLE_H

#include "model/result.h"

#include <glib.h>

typedef enum {
    COLOR_AUTO,
    COLOR_ALWAYS,
    COLOR_NEVER,
} ColorChoice;

typedef enum {
    PAINT_PLAIN,
    PAINT_STRONG,
    PAINT_FAINT,
    PAINT_GOOD,
    PAINT_BAD,
    PAINT_DOUBT,
} Paint;

/* Text on its way to a terminal or a pipe. */
typedef struct {
    GString *text;
    gboolean color;
} Canvas;

/* Whether standard output can redraw a line. */
gboolean style_is_terminal(void);
/* For standard output. COLOR_AUTO honours NO_COLOR. */
gboolean style_wants_color(ColorChoice choice);
Paint style_of_verdict(Verdict verdict);

void canvas_put(Canvas *canvas, Paint paint, const char *text);
/* Pads with spaces to `width` columns: on the left if it is negative. */
void canvas_put_padded(Canvas *canvas, Paint paint, const char *text, int width);
/* Puts each line of `text` after `indent`. Past `most_lines`, leaves out the middle and cuts very
 * long lines; 0 shows everything. */
void canvas_put_block(Canvas *canvas, Paint paint, const char *indent, const char *text,
                      guint most_lines);

/* The columns that `text` takes once it is escaped. */
int style_width(const char *text);
/* Cuts `line`, which is escaped and has no colour, to at most `width` columns. */
void style_fit(GString *line, int width);

#endif
