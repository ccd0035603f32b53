/* ctest_list.h: reads the output of `ctest --show-only=json-v1`, and applies CTest's rules. */
#ifndef RUNNERS_CPP_CTEST_LIST_H
#define RUNNERS_CPP_CTEST_LIST_H

#include "base/json.h"
#include "runners/cpp/imported.h"

typedef struct {
    const char *const *env;
    const char *configuration; /* May be NULL. */
    gint64 timeout_us;         /* For tests that have none. */
} CtestDefaults;

/* The tests, in CTest's order. They borrow from `listing`. */
GPtrArray *ctest_list_read(const Json *listing, const CtestDefaults *defaults);

/* The first property in use that only CTest itself can honour, or NULL. */
const char *ctest_list_foreign_property(const GPtrArray *tests);

/* An ImportedRule. */
CaseStatus ctest_list_rule(const ImportedTest *test, StepEvidence *evidence, char **why);

#endif
