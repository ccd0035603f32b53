/* naming.h: applies filters and paths to the tests in source, for a tool that can only be given
 * names. */
#ifndef WITNESS_NAMING_H
#define WITNESS_NAMING_H

#include "witness/sources.h"

typedef struct {
    Filter *filter; /* Conditions on the full name, joined by "|"; NULL if no test is chosen. */
    guint chosen, total;
    const SourceProblem *problem; /* NULL, or a file of the suite that may hide tests. */
} Naming;

/* `filter` and `paths` (absolute, perhaps with "::name" or a line) may be NULL. The caller frees
 * the result's filter. */
Naming naming_choose(Sources *sources, const Suite *suite, const Filter *filter,
                     char *const *paths);

/* Whether `name` is one or more whole parts of the test's full name. */
gboolean naming_has_part(const SourceTest *test, const char *name);

#endif
