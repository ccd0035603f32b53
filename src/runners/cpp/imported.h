/* imported.h: tests taken from the list of CTest or Meson. Each is one step and one case. */
#ifndef RUNNERS_CPP_IMPORTED_H
#define RUNNERS_CPP_IMPORTED_H

#include "runners/runner.h"

/* Owns its text. A list ends in NULL, and may itself be NULL. */
typedef struct {
    char *name;
    char *fixture;
    char *file; /* Where it is declared. */
    guint32 line;
    char **labels;

    char **argv; /* Empty if its program is missing. */
    char *cwd;
    char **env; /* As in Step. */
    gint64 timeout_us;
    const char *skip_reason; /* Static; if set, it is not run. */
    const char *protocol;    /* Static; NULL, or the format of its standard output. */
    char **required_files;   /* Absolute. */

    char **depends; /* Names of tests that go first, if they run at all. */
    /* Names of CTest's fixtures. */
    char **sets_up, **cleans_up, **requires;
    char **locks;
    gboolean alone;

    gconstpointer origin; /* The runner's own. */
} ImportedTest;

/* An array of ImportedTest *, which it owns. */
GPtrArray *imported_tests_new(void);
ImportedTest *imported_tests_add(GPtrArray *tests, const char *name);

/* Runner.validate. */
gboolean imported_validate(const Suite *suite, const char *root, GError **error);

void imported_list(const RunnerJob *job, const GPtrArray *tests, char *const *paths, Report *cases);

/* Adds a step for each test in `names` (NULL: all) and for the fixtures that they require. A
 * step's `data` borrows its test. Fails if tests depend on each other in a circle. */
gboolean imported_plan(RunnerJob *job, const GPtrArray *tests, const GPtrArray *names,
                       GPtrArray *steps, GError **error);

/* The tool's rule for a process that exited or was signalled. Sets `*why` unless it passed. */
typedef CaseStatus (*ImportedRule)(const ImportedTest *test, StepEvidence *evidence, char **why);
/* Replaces the step's cases with the one that the test is. */
void imported_interpret(const RunnerJob *job, const Step *step, StepEvidence *evidence,
                        ImportedRule rule);

#endif
