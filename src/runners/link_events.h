/* link_events.h: reads what a module of proctor's wrote from inside a test process, as it went.
 * Each line is a JSON object whose `event` is one of:
 *
 *     begin, end       the tool starts to run tests; it is done
 *     empty            as `end`, but it found no test file
 *     start, finish    the file or test called `name` began; it is over
 *     case             a test's result, which also finishes it
 *     error            `text` went wrong outside any test
 *     stopped          the tool left tests out, and `text` says so
 *     overran          the process ended itself, past the case-timeout
 *     foreign          `text` says that the tests ran on an outdated copy of the project
 *     remark           `text` helps to explain a hang
 *
 * "::" joins the name of a file or group to those of its tests. */
#ifndef RUNNERS_LINK_EVENTS_H
#define RUNNERS_LINK_EVENTS_H

#include "model/step.h"

#include <glib.h>

typedef struct {
    gboolean begun, ended, empty, overran;
} LinkProgress;

/* Fills the evidence's report, and adds remarks to its log. A missing file has no events. */
LinkProgress link_events_read(const char *path, const char *root, StepEvidence *evidence);
/* Step.name_running, for a step whose `data` is the folder of its events.jsonl. */
void link_events_name_running(const Step *step, GPtrArray *names);

#endif
