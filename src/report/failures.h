/* failures.h: what went wrong in a run, in the order that every report gives it. Lists borrow from
 * the run. */
#ifndef REPORT_FAILURES_H
#define REPORT_FAILURES_H

#include "model/result.h"
#include "store/past.h"

#include <glib.h>

typedef struct Failure {
    const SuiteResult *suite;
    const TestCase *test;
    guint number;         /* From 1. */
    const CasePast *past; /* NULL when history does not tell. */

    /* When many failures have one cause, the first stands for the rest. */
    guint alike_count; /* Of the first: how many it stands for, besides itself. */
    gboolean is_repeat;
    const struct Failure *next_alike;
} Failure;

/* The failed cases (Failure). */
GArray *failures_collect(const RunResult *run);

/* "api: Orders.Refunds", or just "api" for a command that is its own case. */
char *failure_title(const Failure *failure);
/* "tests/Orders.cs:88", or NULL. */
char *failure_place(const Failure *failure);
/* The command that runs it again, or NULL. */
char *failure_rerun(const Failure *failure);
/* "failed/001-Orders.Refunds.md", or NULL past the limit on pages. */
char *failure_page(const Failure *failure);
/* The message, or NULL when there is none or the detail says it too. */
const char *failure_message_beside_detail(const Failure *failure);

/* Whether `finding` only repeats that cases of `suite` (which may be NULL) failed. */
gboolean finding_repeats_cases(const Finding *finding, const SuiteResult *suite);
/* The findings (Finding *) that tell more than the failed cases do, the heaviest first. */
GPtrArray *failures_findings(const RunResult *run, Severity lightest);

#endif
