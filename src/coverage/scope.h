/* scope.h: which source files count. Threads may share one. */
#ifndef COVERAGE_SCOPE_H
#define COVERAGE_SCOPE_H

#include "coverage/setting.h"

typedef struct Scope Scope;

Scope *scope_new(const char *root, const CoverageSetting *setting); /* `setting` may be NULL. */
void scope_free(Scope *scope);                                      /* Accepts NULL. */

/* By `include` and `exclude`. With `root_unknown`, a pattern may match any tail of `path`. */
gboolean scope_admits(const Scope *scope, const char *path, gboolean root_unknown);
/* Whether a file of the project is no test, no dependency and not generated. A folder or file that
 * `include` spells out is not judged by its name. */
gboolean scope_is_product(const Scope *scope, const char *path);

#endif
