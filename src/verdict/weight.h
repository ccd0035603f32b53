/* weight.h: how much each finding counts, and the verdict that a list of them gives. */
#ifndef VERDICT_WEIGHT_H
#define VERDICT_WEIGHT_H

#include "model/result.h"

#include <glib.h>

Severity weight_of(FindingCode code, const Policy *policy);
Severity weight_of_finding(const Finding *finding, const Policy *policy);

/* The heaviest of findings that are weighed already. */
Severity weight_heaviest(const GPtrArray *findings);

/* Removes the findings that a policy allows. */
void weight_drop_allowed(GPtrArray *findings);

Verdict weight_verdict(Severity heaviest);

#endif
