/* due.h: the tests in source that a suite is bound to run.
 *
 * Every doubt speaks for the suite: a test is not due if a mark, a build option, an argument or its
 * tool's own settings may leave it out, or if another suite may be the one that runs it. */
#ifndef WITNESS_DUE_H
#define WITNESS_DUE_H

#include "witness/sources.h"

/* Whether nothing in its own source makes it uncertain that it runs, under that name. */
gboolean test_is_certain(const SourceTest *test);

/* Whether it is in the suite's folder and language, and still not for its tool. */
gboolean test_is_for_another_tool(const Suite *suite, const SourceTest *test);

/* Whether the suite's words or variables may choose among tests. Reads no file. */
gboolean suite_may_choose(const Suite *suite);

/* Removes from `tests` (SourceTest *) those that the suite need not run under `filter`. */
void due_keep(Sources *sources, const Suite *suite, const Filter *filter, GPtrArray *tests);

#endif
