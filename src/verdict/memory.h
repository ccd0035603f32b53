/* memory.h: what a suite's memory says against its budget. */
#ifndef VERDICT_MEMORY_H
#define VERDICT_MEMORY_H

#include "model/result.h"
#include "model/step.h"

/* For a suite that has run its tests. */
void verdict_examine_memory(SuiteResult *result, const MemoryBudget *budget);

/* For ENDING_OVER_MEMORY: goes after a subject. */
char *verdict_describe_memory_ending(const StepEvidence *evidence);

#define MEMORY_HINT "find what holds the memory, or raise its `memory` budget"

#endif
