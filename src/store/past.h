/* past.h: what earlier runs say about a run that has just been judged, for its reports. The
 * history's database is opened only if a case failed. What cannot be read counts as unknown. */
#ifndef STORE_PAST_H
#define STORE_PAST_H

#include "store/trends.h"

#include <glib.h>

enum {
    PAST_OUTCOMES = 20
};

/* Of a failed case. Only runs that executed it count, and the present one does not. */
typedef struct {
    /* The latest first: '.' passed, 'F' failed, '~' passed on a retry. "" for a new test. */
    char outcomes[PAST_OUTCOMES + 1];
    guint failing_runs; /* In a row, up to now. */
    gint64 failing_since_us;
} CasePast;

typedef struct Past {
    Trends *trends;
    GHashTable *cases;
} Past;

/* `run` has a root, and is not in the history yet. */
Past *past_load(const RunResult *run);
void past_free(Past *past); /* Accepts NULL. */

/* NULL if `past` is, or if no earlier run reported cases of the suite. */
const CasePast *past_of_case(const Past *past, const TestCase *test);

#endif
