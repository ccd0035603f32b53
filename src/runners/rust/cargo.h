/* cargo.h: what the runners that start Cargo share. */
#ifndef RUNNERS_RUST_CARGO_H
#define RUNNERS_RUST_CARGO_H

#include "runners/collector.h"
#include "runners/runner.h"

extern const OsProcessPattern cargo_servers[];
extern const char *const cargo_caches[];
extern const ProjectGraph cargo_graph;
extern const Collector cargo_collector, nextest_collector;

/* The place of the subcommand, past any +TOOLCHAIN; 0 if the words do not start Cargo. */
guint cargo_find_command(char *const *argv);
char **cargo_default_program(const RunnerJob *job, GError **error);

/* Each builds the suite's test programs, and runs none. */
Step *cargo_build_step(RunnerJob *job);
Step *nextest_build_step(RunnerJob *job);

/* As runner_job_build(), for a step whose work the tests' own command would also do. */
gboolean cargo_build_if_changed(RunnerJob *job, const Step *step);

#endif
