/* test_program.h: what the runners share whose `path` is a compiled test program. */
#ifndef RUNNERS_CPP_TEST_PROGRAM_H
#define RUNNERS_CPP_TEST_PROGRAM_H

#include "runners/runner.h"

/* Runner.validate, Runner.default_program. */
gboolean test_program_validate(const Suite *suite, const char *root, GError **error);
char **test_program_words(const RunnerJob *job, GError **error);

/* Builds the CMake or Meson build folder that the program lies in, if there is one. */
gboolean test_program_build(RunnerJob *job, GError **error);

/* Whether the program at the path `word` calls this C++ function, named by its mangled scope and
 * the rest. The name is in two parts so that proctor's own program never matches. */
gboolean test_program_calls(const char *word, const char *scope, const char *function);

/* Writes a list of names, for the program to read, into `folder`. Returns the file. */
char *test_program_write_names(const char *folder, const GString *text, GError **error);

/* Build systems hand the compiler absolute paths; this makes the project's own relative. */
void test_program_shorten_files(const RunnerJob *job, Report *report);

/* Records that the process ended while `name` ran (NULL: between cases), and wrote no whole
 * report. */
void test_program_ended_early(StepEvidence *evidence, const char *name);

#endif
