/* cargo.h: what the runners that start Cargo share. */
#ifndef RUNNERS_RUST_CARGO_H
#define RUNNERS_RUST_CARGO_H

#include "runners/runner.h"

extern const OsProcessPattern cargo_servers[];
extern const char *const cargo_caches[];
extern const ProjectGraph cargo_graph;

/* The place of the subcommand, past any +TOOLCHAIN; 0 if the words do not start Cargo. */
guint cargo_find_command(char *const *argv);
char **cargo_default_program(const RunnerJob *job, GError **error);

/* As runner_job_build(), for a step whose work the tests' own command would also do. */
gboolean cargo_build_if_changed(RunnerJob *job, const Step *step);

#endif
