/* scope.h: which source files count. Threads may share one. */
#ifndef COVERAGE_SCOPE_H
#define COVERAGE_SCOPE_H

#include "coverage/setting.h"

typedef struct CoverageScope CoverageScope;

CoverageScope *coverage_scope_new(const char *root,
                                  const CoverageSetting *setting); /* `setting` may be NULL. */
void coverage_scope_free(CoverageScope *scope);                    /* Accepts NULL. */

/* By `include` and `exclude`. With `root_unknown`, a pattern may match any tail of `path`. */
gboolean coverage_scope_admits(const CoverageScope *scope, const char *path, gboolean root_unknown);
/* Whether a file of the project is no test, no dependency and not generated. A folder or file that
 * `include` spells out is not judged by its name. */
gboolean coverage_scope_is_product(const CoverageScope *scope, const char *path);

#endif
