/* evidence.h: what the reports and exit statuses of `dart test` and `flutter test` mean. */
#ifndef RUNNERS_DART_EVIDENCE_H
#define RUNNERS_DART_EVIDENCE_H

#include "model/step.h"

/* Names each case FILE::NAME, with the file relative to `package` (which may be NULL), and takes
 * out the stand-ins that Dart reports for a file or hook that failed. */
void dart_review_report(StepEvidence *evidence, const char *package);
void dart_explain_status(StepEvidence *evidence);

#endif
