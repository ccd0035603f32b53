/* link_request.h: the modules that proctor loads into a test process, and what it asks of them.
 * link_events.h reads their answer. */
#ifndef RUNNERS_LINK_REQUEST_H
#define RUNNERS_LINK_REQUEST_H

#include "runners/runner.h"

#include <glib.h>

/* Writes request.json into a new folder, which becomes the step's `data`. */
gboolean link_request_write(RunnerJob *job, Step *step, const Selection *selection,
                            gboolean listing, GError **error);

/* A file that has this text already is left alone, so that what was made from it stays good. */
gboolean link_write_file(const char *folder, const char *name, const char *text, GError **error);

typedef struct {
    const char *name, *text; /* A NULL name ends a table. */
} LinkModule;

/* After the request. Writes the modules into a folder called `name`, and returns its path. */
char *link_modules_write(const RunnerJob *job, const Step *step, const char *name,
                         const LinkModule *modules, GError **error);

#endif
