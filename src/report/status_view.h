/* status_view.h: what `status` prints. `runs` holds StoredRun *, and `tickets` Ticket *. */
#ifndef REPORT_STATUS_VIEW_H
#define REPORT_STATUS_VIEW_H

#include "model/result.h"
#include "report/style.h"

#include <glib.h>

void status_view_put(Canvas *canvas, const GPtrArray *runs, const GPtrArray *tickets);
void status_view_put_json(GString *out, const GPtrArray *runs, const GPtrArray *tickets);

/* What names the run to `wait`, `stop` and `show`: its bundle's name, or else its path. */
char *status_view_run_name(const RunResult *run);

#endif
