/* go.h: what the parts of the Go runner share. */
#ifndef RUNNERS_GO_GO_H
#define RUNNERS_GO_GO_H

#include "runners/collector.h"
#include "runners/runner.h"

/* The job's state. */
typedef struct {
    GPtrArray *packages; /* Patterns. */
    char *flags;         /* NULL, or what replaces GOFLAGS. */
    gboolean outside_workspace;
} Go;

/* The options of `go test` that take a value. */
extern const char go_valued[];

extern const ProjectGraph go_graph;
extern const Collector go_collector;

Step *go_step(const RunnerJob *job);
/* `go test`, with `option` and its `value` after the user's own, so that they prevail. */
Step *go_test_step(const RunnerJob *job, const GPtrArray *packages, const char *option,
                   const char *value);

/* Where the test's own name starts in a full name; NULL if it has none. */
const char *go_test_part(const char *name);

/* Turns what the report calls errors of the run into a failed build, and says whether it did. */
gboolean go_find_build_failure(StepEvidence *evidence, gboolean tested_nothing);

gboolean go_list(RunnerJob *job, char *const *paths, Report *cases, GError **error);
gboolean go_can_select(RunnerJob *job, const Selection *selection);
gboolean go_plan(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error);

#endif
