/* candidate.h: the state that the parts of reuse.h share. */
#ifndef CHANGES_CANDIDATE_H
#define CHANGES_CANDIDATE_H

#include "changes/passes.h"
#include "changes/reuse.h"

#include <glib.h>

typedef struct {
    PlannedSuite *planned;
    char *key;
    guint reach;      /* Its place in the settings' suites. */
    const Pass *pass; /* NULL, or from its latest run. */
    PassTerms terms;  /* As things stand. */
    char *why;        /* NULL while nothing makes it run. */
    SuiteResult *earlier;
    gboolean is_spoiled; /* What it depends on changed during the run. */
} Candidate;

struct Reuse {
    const Settings *settings;
    Plan *plan;
    const RunOptions *options;
    ReuseRequest request;
    Candidate *candidates; /* As in the plan. */
    guint count;

    Inventory *inventory;
    GPtrArray *suites;  /* Those of the settings, which may be replaced after the build. */
    GPtrArray *reaches; /* A Reach * for each of them, or NULL until it is needed. */
    GHashTable *passes;
    Patterns declared_writes;
    GPtrArray *touched;
    gboolean has_begun;
};

#endif
