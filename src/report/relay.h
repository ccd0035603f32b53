/* relay.h: turns the suites' output, which comes in pieces, into whole lines of safe text. */
#ifndef REPORT_RELAY_H
#define REPORT_RELAY_H

#include "report/style.h"

#include <glib.h>

typedef struct Relay Relay;

/* Lines go to `canvas`, which is borrowed. */
Relay *relay_new(Canvas *canvas);
void relay_free(Relay *relay);

/* From now on each line starts with its suite's id, padded to `width`. */
void relay_label_lines(Relay *relay, int width);
void relay_add(Relay *relay, const char *suite_id, const char *bytes, gsize length);
/* Counts output that is left out; the suite's next line says so. */
void relay_skip(Relay *relay, const char *suite_id, gsize length);
/* Puts what the suite left without a line end. */
void relay_finish(Relay *relay, const char *suite_id);
void relay_finish_all(Relay *relay);

#endif
