/* javascript.h: what the runners for Jest, Vitest, Mocha and node:test share. */
#ifndef RUNNERS_JAVASCRIPT_JAVASCRIPT_H
#define RUNNERS_JAVASCRIPT_JAVASCRIPT_H

#include "runners/collector.h"
#include "runners/runner.h"

#include <glib.h>

/* tools.c */

typedef struct {
    const char *name; /* Of the runner, the package and the command. */
    /* Adds the user's `args` and its own to a step that has the program. `modules` is the folder
     * of the files that proctor loads into the tool. */
    void (*add_arguments)(const RunnerJob *job, char *const *args, const char *modules, Step *step);
    const char *no_files;   /* NULL, or what it prints before it fails for want of a test file. */
    gboolean reports_files; /* It sends no `begin` or `end`: each file speaks for itself. */
} JavascriptTool;

const JavascriptTool *javascript_tool(const char *name);

/* detect.c: Runner.detect and Runner.adopt, for the tool of that name. */

gboolean javascript_detect(const char *tool, const ProjectFolder *folder, GPtrArray *suites);
gboolean javascript_adopt(const char *tool, char *const *argv, Suite *suite);

/* steps.c: the rest of a Runner. */

char **javascript_default_program(const RunnerJob *job, GError **error);
gboolean javascript_build(RunnerJob *job, GError **error);
gboolean javascript_list(RunnerJob *job, char *const *paths, Report *cases, GError **error);
gboolean javascript_plan(RunnerJob *job, const Selection *selection, GPtrArray *steps,
                         GError **error);
gboolean javascript_can_select(RunnerJob *job, const Selection *selection);
void javascript_interpret(RunnerJob *job, const Step *step, StepEvidence *evidence);
/* For a plain command such as `npm test`, where only tests are wanted: what its script does apart
 * from the checks of checks.h. NULL if `step` is to run as it is. */
Step *javascript_script_without_checks(const RunnerJob *job, const Step *step);

/* coverage.c */

extern const Collector jest_collector, vitest_collector, v8_collector;

/* link.c: the C end of link.cjs. */

/* Transpilers and coverage tools leave alone what is in a folder of this name. */
#define JAVASCRIPT_MODULES "node_modules/proctor"

/* Writes the request into a new folder, which becomes the step's `data`. With `listing`, the cases
 * are named and not run. Returns the folder of proctor's modules. */
char *javascript_link_open(RunnerJob *job, Step *step, const Selection *selection, gboolean listing,
                           GError **error);

#endif
