/* checks.h: the code behind the rows of rules.c. Each is in the check_*.c of its name. */
#ifndef SOURCE_LINT_CHECKS_H
#define SOURCE_LINT_CHECKS_H

#include "source/lint/project.h"

void check_evidence(LintProject *project);
void check_mocks(LintProject *project);
void check_allocations(LintProject *project);
void check_unmarked(LintProject *project);
void check_assumptions(LintFile *file);
void check_operands(LintFile *file);
void check_handlers(LintFile *file);
void check_waiting(LintFile *file);
void check_tuples(LintFile *file);
void check_marks(LintFile *file);

#endif
