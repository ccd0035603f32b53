/* console.h: shows a run's events on standard output.
 *
 * Call order: new, any events, flush, free. EVENT_RUN_FINISHED alone is enough, as for `verify`:
 * it prints a line for each suite not yet shown, the failures, the findings, the tally and where
 * the evidence is. With `json` it prints the summary document, and nothing else is printed there.
 * While the run lasts a slow reader holds nothing up: output waits in a bounded buffer. */
#ifndef REPORT_CONSOLE_H
#define REPORT_CONSOLE_H

#include "model/event.h"
#include "report/style.h"

#include <glib.h>

typedef struct {
    gboolean json;
    gboolean verbose; /* Streams the suites' output; to standard error with `json`. */
    gboolean quiet;   /* Only failures, findings and the tally; nothing at all for a clean pass. */
    ColorChoice color;
    gboolean attached; /* A suite has the terminal, so no progress line is drawn. */
    gboolean replays;  /* The run is an earlier one, so a CI service is not told of it again. */
} ConsoleOptions;

typedef struct Console Console;

Console *console_new(const ConsoleOptions *options);
void console_free(Console *console); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Console, console_free)

/* The `handle` of an EventSink whose `data` is the console. */
void console_handle(const Event *event, gpointer console);

/* Writes all that is still held. Fails if any output was lost, as to a closed pipe or full disk. */
gboolean console_flush(Console *console, GError **error);

#endif
