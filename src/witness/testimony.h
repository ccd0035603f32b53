/* testimony.h: what source says about a suite's report. Adds unweighed findings, and reads source
 * only where the report leaves a question. */
#ifndef WITNESS_TESTIMONY_H
#define WITNESS_TESTIMONY_H

#include "model/result.h"
#include "witness/sources.h"

/* For a whole run of a suite that may be empty: adds `no-tests` if it executed none although some
 * are due under `filter`, its own. */
void testify_to_absence(Sources *sources, const Suite *suite, const Filter *filter,
                        SuiteResult *result);

/* Adds `foreign-results` if no case of `reports` (Report *) is in the tree, which has tests of
 * their kind for the suite. */
void testify_to_origin(Sources *sources, const Suite *suite, const GPtrArray *reports,
                       GPtrArray *findings);

/* Whether a report of that runner's, which may be NULL, can be foreign. */
gboolean testimony_doubts_runner(const char *runner);

/* Gives each failed case that has no position that of its test. */
void testify_to_positions(Sources *sources, const Suite *suite, Report *report);

#endif
