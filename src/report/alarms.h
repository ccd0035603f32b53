/* alarms.h: formats such as JUnit know only cases, so each reason against a pass that is no failed
 * case must become one. Otherwise a dashboard would show green. */
#ifndef REPORT_ALARMS_H
#define REPORT_ALARMS_H

#include "model/result.h"

#include <glib.h>

/* The suite that holds the alarms of the run itself. */
#define ALARMS_RUN_SUITE "proctor"

/* The alarms of `suite`, or of the run itself for NULL, as failed cases named by their code.
 * NULL when there is none. */
Report *alarms_collect(const RunResult *run, const SuiteResult *suite);

#endif
