/* catch2_report.h: reads what a Catch2 program writes. A case's fixture is its source file's name,
 * and its categories are its tags. */
#ifndef RUNNERS_CPP_CATCH2_REPORT_H
#define RUNNERS_CPP_CATCH2_REPORT_H

#include "model/report.h"

#include <glib.h>

typedef enum {
    CATCH2_NO_REPORT,
    CATCH2_ENDED_EARLY,
    CATCH2_WHOLE,
} Catch2Outcome;

/* Adds the finished cases of an XML report. Sets `*running` to the one that it ended in, if any. */
Catch2Outcome catch2_read_report(const char *path, Report *report, char **running);

gboolean catch2_read_v3_listing(const char *xml, Report *cases, GError **error);
/* Version 2 gives whole names in one listing, and tags only in another, which wraps its lines. */
void catch2_read_v2_listing(const char *names, const char *wrapped, Report *cases);

#endif
