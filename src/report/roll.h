/* roll.h: the line that each finished suite gets. Of very many suites, only those that took long or
 * did not pass get one, and the rest are counted. */
#ifndef REPORT_ROLL_H
#define REPORT_ROLL_H

#include "report/style.h"

#include <glib.h>

typedef struct Roll Roll;

/* `suite_ids` (char *) holds all that will be added. It and `canvas` are borrowed, the first for
 * the call. */
Roll *roll_new(Canvas *canvas, const GPtrArray *suite_ids, gboolean show_all);
void roll_free(Roll *roll); /* Accepts NULL. */

int roll_name_width(const Roll *roll);
void roll_add(Roll *roll, const SuiteResult *suite);
/* Adds the suites of `run` that are still missing, and counts those that got no line. */
void roll_finish(Roll *roll, const RunResult *run);

#endif
