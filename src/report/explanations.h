/* explanations.h: what each finding means, and what to do about it. */
#ifndef REPORT_EXPLANATIONS_H
#define REPORT_EXPLANATIONS_H

#include "model/finding.h"

typedef struct {
    const char *meaning; /* One sentence. */
    const char *advice;
} Explanation;

const Explanation *explanation_of(FindingCode code);

/* A finding that only mutate, cuts or red gives. No policy weighs it. */
typedef struct {
    const char *code;
    Severity severity;
    Explanation explanation;
} MutationExplanation;

/* The last has no code. */
extern const MutationExplanation MUTATION_EXPLANATIONS[];

#endif
