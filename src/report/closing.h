/* closing.h: what the terminal shows once a run is judged. */
#ifndef REPORT_CLOSING_H
#define REPORT_CLOSING_H

#include "report/failures.h"
#include "report/style.h"

typedef enum {
    CLOSING_BRIEF, /* No notes. */
    CLOSING_USUAL,
    CLOSING_FULL, /* With the detail of every failure. */
} ClosingDepth;

/* The failures, the findings, the notes, the tally and where the evidence is. Its length is
 * bounded. `follows_text` asks for an empty line first. */
void closing_put(Canvas *canvas, const RunResult *run, ClosingDepth depth, gboolean follows_text);

/* The given failures (Failure) and findings with nothing left out, then the tally. */
void closing_put_whole(Canvas *canvas, const RunResult *run, const GArray *failures,
                       const GPtrArray *findings);

#endif
