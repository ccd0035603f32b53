/* python.h: what the pytest, unittest and Django runners share. */
#ifndef RUNNERS_PYTHON_PYTHON_H
#define RUNNERS_PYTHON_PYTHON_H

#include "runners/collector.h"
#include "runners/runner.h"

#include <glib.h>

/* interpreter.c */

/* The words that run `module` with the project's own Python. */
char **python_default_program(const RunnerJob *job, const char *module, GError **error);
/* If the program is a virtual environment's, the tests get that environment's commands too. */
void python_activate(const RunnerJob *job, Step *step);
/* Takes `argv` for the suite if it is "python -m MODULE", perhaps behind "uv run" or the like.
 * With `has_script`, the module's own command counts too. */
gboolean python_adopt(char *const *argv, const char *module, gboolean has_script, Suite *suite);

/* link.c: the C end of proctor_link.py. */

/* Makes proctor's modules importable in `step`, and writes the request. Returns the folder to give
 * the module, which the step owns. With `listing`, the cases are named and not run. */
const char *python_link_open(RunnerJob *job, Step *step, const Selection *selection,
                             gboolean listing, GError **error);

typedef enum {
    PYTHON_NOT_BEGUN, /* The tool never got as far as looking for tests. */
    PYTHON_BEGUN,
    PYTHON_ENDED,
} PythonProgress;

/* Fills the evidence's report, and explains the exit statuses that the two tools share. */
PythonProgress python_link_read(const RunnerJob *job, const Step *step, StepEvidence *evidence);

/* Errors that only say that the project is not installed become one finding. Call it last. */
void python_explain_missing_project(const RunnerJob *job, StepEvidence *evidence);

/* Runs a listing step, which it takes, and adds its cases; as Runner.list does. */
gboolean python_link_list(RunnerJob *job, Step *step,
                          void (*interpret)(RunnerJob *, const Step *, StepEvidence *),
                          Report *cases);

/* Paths are applied in the test process; a filter becomes names first. */
gboolean python_can_select(RunnerJob *job, const Selection *selection);

/* `folder` as an entry of PYTHONPATH for a process in `cwd`. */
char *python_search_path_entry(const char *folder, const char *cwd);

/* coverage.c */

extern const Collector python_collector;

/* stacks.c */

extern const StackRequest python_stacks;
/* The stacks that a step's processes left in `folder`, or NULL. `overran` says that one of them
 * ended itself, past its `case-timeout`. */
char *python_read_stacks(const char *folder, const char *root, gboolean *overran);

/* detect.c: each is a Runner.detect. A project is for one of the three. */
gboolean python_detect_django(const ProjectFolder *folder, GPtrArray *suites);
gboolean python_detect_pytest(const ProjectFolder *folder, GPtrArray *suites);
gboolean python_detect_unittest(const ProjectFolder *folder, GPtrArray *suites);

#endif
