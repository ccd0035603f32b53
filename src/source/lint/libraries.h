/* libraries.h: tells the assertions of libraries that no vocabulary knows, by how they are used. */
#ifndef SOURCE_LINT_LIBRARIES_H
#define SOURCE_LINT_LIBRARIES_H

#include "source/lint/reach.h"

/* Of the `tests` (Reached, of one vocabulary) that have no bits, gives `bits` to those that end by
 * calling something which the project does not define: an inherited method, or an imported
 * function with which several of them end. */
void libraries_credit(LintProject *project, GArray *tests, guint bits);

#endif
