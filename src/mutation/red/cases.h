/* cases.h: from a test in source to the cases that a run reports for it. */
#ifndef MUTATION_RED_CASES_H
#define MUTATION_RED_CASES_H

#include "mutation/red/red.h"

/* Selects the test's cases, and perhaps others. */
Filter *cases_filter(const RedTest *test);
/* Gives each of the branch's tests its cases that passed in `baseline`, and a status if it has
 * none. */
void cases_assign(Branch *branch, const RunResult *baseline);

#endif
