/* timings.h: the committed file of how long suites and cases take. All shards read the same one,
 * which no machine's own history could promise. */
#ifndef STORE_TIMINGS_H
#define STORE_TIMINGS_H

#include "model/result.h"

#include <glib.h>

#define TIMINGS_FILE_NAME "proctor-timings.json"

typedef struct {
    char *name;
    gint64 us;
} CaseTiming;

typedef struct {
    gint64 us;
    /* For a suite with `split`: its slow cases (CaseTiming) by name, and the sum of the others. */
    GArray *cases;
    gint64 other_count, other_us;
} SuiteTiming;

/* The name under which a case is timed and dealt: "Adds" for "Adds(1, 2)". Some tools can only run
 * all the rows of a method together. */
char *timings_case_name(const char *name);

typedef struct Timings Timings;

/* A project with no such file has no timings. A file that cannot be understood is an error. */
Timings *timings_read(const char *root, GError **error);
void timings_free(Timings *timings); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timings, timings_free)

/* NULL when it has none. */
const SuiteTiming *timings_of(const Timings *timings, const char *name, const char *params);

/* Takes the time of a suite that ran whole, and says whether it did. */
gboolean timings_learn(Timings *timings, const SuiteResult *suite);
gboolean timings_write(const Timings *timings, GError **error);

#endif
