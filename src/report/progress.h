/* progress.h: follows the events to say, in one line, how far a run has come. */
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include "model/event.h"

#include <glib.h>

typedef struct Progress Progress;

Progress *progress_new(void);
void progress_free(Progress *progress);
void progress_follow(Progress *progress, const Event *event);

/* The activity, once it has lasted long enough to be worth a line of its own; then NULL again. */
const char *progress_take_long_activity(Progress *progress);

/* "[3/12] 4.2s, about 9.0s left  412 passed, 1 failed  api, unit", escaped. */
GString *progress_line(const Progress *progress);

#endif
