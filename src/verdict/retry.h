/* retry.h: which attempts deserve another, and what several attempts add up to. Works on results
 * that are not judged yet. */
#ifndef VERDICT_RETRY_H
#define VERDICT_RETRY_H

#include "model/result.h"

#include <glib.h>

typedef enum {
    RETRY_NOTHING,      /* Nothing went wrong that another attempt could change. */
    RETRY_FAILED_CASES, /* The attempt ran to its end. */
    RETRY_WHOLE,        /* It stopped early, or failed outside any case. */
    RETRY_HOPELESS,     /* Most cases fail, which is no chance event. */
} RetryScope;

RetryScope retry_scope(const SuiteResult *attempt);

/* The names (borrowed) of the failed cases, each once. */
GPtrArray *retry_failed_names(const SuiteResult *attempt);

/* Folds `later` into `sum`, and leaves it empty. A case is cleared only by passing: one that
 * failed, and is then absent or skipped, stays failed. */
void retry_merge(SuiteResult *sum, SuiteResult *later, gboolean later_was_whole);

#endif
