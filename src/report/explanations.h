/* explanations.h: what each finding means, and what to do about it. */
#ifndef REPORT_EXPLANATIONS_H
#define REPORT_EXPLANATIONS_H

#include "model/finding.h"

typedef struct {
    const char *meaning; /* One sentence. */
    const char *advice;
} Explanation;

const Explanation *explanation_of(FindingCode code);

#endif
