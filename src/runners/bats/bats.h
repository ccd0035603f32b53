/* bats.h: what the parts of the Bats runner share. A case is named FILE::DESCRIPTION, with the file
 * relative to the suite's working folder. */
#ifndef RUNNERS_BATS_BATS_H
#define RUNNERS_BATS_BATS_H

#include "runners/runner.h"

/* The options of bats that take a value. */
extern const char bats_valued[];

/* The absolute paths of the suite's test files, in the order that bats would take. */
GPtrArray *bats_files(const RunnerJob *job);
/* Whether the suite's `args` say which files to run. */
gboolean bats_names_files(const RunnerJob *job);
/* The setup_suite.bash that applies to `file`, or NULL. */
char *bats_setup_suite_file(const RunnerJob *job, const char *file);

/* As a case's name starts. Points into `file`. */
const char *bats_shown_file(const RunnerJob *job, const char *file);
/* Adds the tests that `file` declares; inconclusive ones have a description that the shell will
 * expand. FALSE if the file may register other tests as it runs. */
gboolean bats_read_source(const RunnerJob *job, const char *file, Report *cases);

/* Fills the evidence from the output of `bats --formatter cat`. */
void bats_read_output(const RunnerJob *job, const char *path, StepEvidence *evidence);

#endif
