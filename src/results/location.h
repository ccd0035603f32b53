/* location.h: finds where a case failed, in the stack trace of any common language. */
#ifndef RESULTS_LOCATION_H
#define RESULTS_LOCATION_H

#include "model/report.h"

/* Looks through the case's message and detail. A case that has a file takes its line from the
 * first frame in that file. Any other takes the frame that names the test, or else the first that
 * is not in a library. */
void location_find(Report *report, TestCase *test);

#endif
