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

/* Adds a tool's own words to `step`. `folder` is for proctor's module in the test process. With
 * `listing`, the cases are named and not run. */
typedef void (*PythonWords)(const RunnerJob *job, Step *step, const char *folder, gboolean listing);

/* As Runner.plan and Runner.list, with proctor's modules importable and the request written. */
gboolean python_link_plan(RunnerJob *job, const Selection *selection, PythonWords add_words,
                          GPtrArray *steps, GError **error);
gboolean python_link_list(RunnerJob *job, char *const *paths, PythonWords add_words,
                          void (*interpret)(RunnerJob *, const Step *, StepEvidence *),
                          Report *cases, GError **error);

typedef enum {
    PYTHON_NOT_BEGUN, /* The tool never got as far as looking for tests. */
    PYTHON_BEGUN,
    PYTHON_ENDED,
} PythonProgress;

/* Fills the evidence's report, and explains the exit statuses that the two tools share. */
PythonProgress python_link_read(const RunnerJob *job, const Step *step, StepEvidence *evidence);

/* Errors that only say that the project is not installed become one finding. Call it last. */
void python_explain_missing_project(const RunnerJob *job, StepEvidence *evidence);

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
