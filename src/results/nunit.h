/* nunit.h: the tree of suites and cases that both of NUnit's formats have. They differ in their
 * attributes, which a dialect reads. */
#ifndef RESULTS_NUNIT_H
#define RESULTS_NUNIT_H

#include "results/xml_report.h"

typedef enum {
    NUNIT_SUITE_SOUND,
    NUNIT_SUITE_FAILED, /* Which is no news if something in it failed. */
    NUNIT_SUITE_BROKEN, /* Its own set-up, tear-down or loading failed, or it was cancelled. */
} NunitSuiteState;

typedef struct {
    /* Begins the draft, and gives it its status and duration. */
    void (*begin_case)(Draft *draft, XmlAttributes attributes);
    NunitSuiteState (*suite_state)(XmlAttributes attributes);
} NunitDialect;

extern const NunitDialect nunit2_dialect;

gboolean nunit_read(const NunitDialect *dialect, TextSource *source, Report *report,
                    GError **error);

/* Begins a case whose fixture is what `full_name` has before its method. */
void nunit_begin_by_full_name(Draft *draft, const char *full_name);

#endif
