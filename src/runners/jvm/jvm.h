/* jvm.h: what the Maven and Gradle runners share. A case is named CLASS.method, with [1] or the
 * like after it for one invocation of a parameterised test. */
#ifndef RUNNERS_JVM_JVM_H
#define RUNNERS_JVM_JVM_H

#include "runners/runner.h"

/* Adds a suite for this folder if it has test sources, and says whether it did. */
gboolean jvm_detect(const ProjectFolder *folder, const char *runner, GPtrArray *suites);
gboolean jvm_validate(const Suite *suite, const char *root, GError **error);
/* The wrapper in or above the working folder, or else `tool`. */
char **jvm_program(const RunnerJob *job, const char *wrapper, const char *tool);

/* Runs the step that compiles for a listing. On failure the suite is given up, after `explain`. */
gboolean jvm_compile(RunnerJob *job, Step *step, void (*explain)(StepEvidence *evidence));
/* The listing is made by `make` once, and kept as the job's state. */
typedef gboolean (*JvmLister)(RunnerJob *job, Report *cases);
gboolean jvm_list(RunnerJob *job, JvmLister make, char *const *paths, Report *cases);

/* Takes only a filter that names invocations, which no listing has. */
gboolean jvm_can_select(RunnerJob *job, const Selection *selection);

typedef struct {
    char *name;
    GPtrArray *methods; /* NULL: the whole class. */
} JvmChoice;

/* Where the class ends in a full name. */
gsize jvm_class_length(const char *name);
/* The names that a selection asks for (borrowed), or NULL for all tests. */
GPtrArray *jvm_chosen_names(const Selection *selection);
/* JvmChoice *: those names by class. */
GPtrArray *jvm_choose(const RunnerJob *job, const GPtrArray *names);

/* Gives cases and unfinished tests the names that select them, turns failures of a whole class
 * into errors of the run, and drops what ran beside the set of `asked` names (NULL: all). */
void jvm_tidy_report(Report *report, GHashTable *asked);

/* Says that the test JVM ended with this status before its tests did. */
void jvm_explain_death(StepEvidence *evidence, int status, const char *detail);
/* Records why the build stopped, from the tool's own words. */
void jvm_explain_build(StepEvidence *evidence, const char *words);
/* In thread dumps, the first stack that passes through `class`; `*method` is its outermost frame
 * in that class. NULL if there is none. */
char *jvm_find_stack(const char *dumps, const char *class, char **method);

#endif
