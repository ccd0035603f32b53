/* suppressions.h: the comments that excuse a finding.
 *
 *     // LINT_ALLOW(code, code): reason         in or just above a test, or at a line outside one
 *     // LINT_ALLOW_FILE(code): reason          anywhere in the file
 */
#ifndef SOURCE_LINT_SUPPRESSIONS_H
#define SOURCE_LINT_SUPPRESSIONS_H

#include "source/lint/project.h"

/* Gives the file's findings their excuses, and adds findings for comments that are bad or unused.*/
void suppressions_apply(LintFile *file);

#endif
