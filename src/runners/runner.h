/* runner.h: what proctor knows about one test framework. A runner is one file and one row.
 *
 * A runner starts no process and judges nothing. It describes steps, which the engine runs, and
 * then corrects their evidence with what it knows. For a suite the engine calls `build` once,
 * before any suite runs; then, for each attempt, `list` if it needs the names, `plan`, and
 * `interpret` for each step. Suites run on separate threads, and `interpret` may run for several
 * steps at once. */
#ifndef RUNNERS_RUNNER_H
#define RUNNERS_RUNNER_H

#include "model/filter.h"
#include "model/step.h"
#include "model/suite.h"
#include "runners/job.h"

#include <glib.h>

/* Which cases to run. With `names`, the other two are NULL; with all three NULL, every case. */
typedef struct {
    const Filter *filter;   /* Only one that `can_select` accepted. */
    char *const *paths;     /* Likewise. Absolute files or folders, perhaps with "::name" after. */
    const GPtrArray *names; /* Exact full names, at least one, as this runner reports them. */
} Selection;

/* One folder of the project, as detection sees it. */
typedef struct {
    const char *root; /* Absolute. */
    const char *path; /* Relative to `root`; "." for the root itself. */
    const char *absolute;
    const GPtrArray *files; /* Relative to this folder, sorted: all below it that are searched. */
    GHashTable *entries;    /* The set of names directly in it. */
} ProjectFolder;

typedef enum {
    RUNNER_KEY_CONFIGURATION = 1 << 0,
    RUNNER_KEY_FRAMEWORK = 1 << 1,
    RUNNER_KEY_RUNSETTINGS = 1 << 2,
    RUNNER_KEY_PLATFORM = 1 << 3,
    RUNNER_KEY_CASE_TIMEOUT = 1 << 4,
} RunnerKey;

/* How to make a hung runtime print its stack traces. */
typedef struct {
    OsProcessPattern who; /* A NULL program means every process of the step. */
    OsRequest request;
    /* NULL, or whether they are still being written, when the second that they get is over. */
    gboolean (*are_pending)(const Step *step);
} StackRequest;

/* What a tool needs of the machine, whatever the suite says. */
typedef struct {
    gboolean is_alone;  /* As with `exclusive: machine`. */
    char *project_lock; /* NULL, or the file that the tool locks while it has the project open. */
} HostNeeds;

/* A tool's own knowledge of what a suite is made from. */
typedef struct {
    /* Adds the absolute files and folders (char *) that the job's project is built from. FALSE if
     * that is not certain. The job has its folders, environment and words, but no services. */
    gboolean (*follow)(const RunnerJob *job, GPtrArray *paths);
    const char *sources;      /* A glob for the names of files that only a build reads. */
    const char *const *tools; /* NULL, or the programs that the tool starts. */
} ProjectGraph;

/* Only `name`, `summary` and `plan` are required. */
typedef struct {
    const char *name;
    const char *summary;
    const char *how_to_install; /* The next step when its tool is missing. */
    RunnerKey keys;             /* Keys that it honours; a suite that sets another is refused. */
    const OsProcessPattern *build_servers; /* Ends with a NULL program. */
    const char *const *caches; /* Globs, at any depth, of what the tool writes in a workspace. */
    const char *const *stop_early; /* NULL, or the arguments that end it at its first failure. */
    const StackRequest *stacks;
    const ProjectGraph *graph;
    const struct Collector *collector; /* For --coverage; see collector.h. */
    gboolean selects_names;            /* `plan` honours Selection.names. */
    gboolean built_apart; /* Its `path` may be in a build folder, away from the sources. */
    gboolean resumes;     /* After a crash, the cases not reached are run even without `split`. */

    /* Called for each folder, parents first. Adds a Suite * for each project that starts there,
     * with `runner` and `path` set, and returns TRUE if that covers the folders below it too. */
    gboolean (*detect)(const ProjectFolder *folder, GPtrArray *suites);
    /* For `run -- CMD`: if the words start this tool's tests, sets `program`, `args` and any other
     * key that they imply. */
    gboolean (*adopt)(char *const *argv, Suite *suite);
    /* For `each`: if `file` (absolute) is a list of projects, such as a solution, sets `*members`
     * to the absolute paths of its test projects. Otherwise leaves it NULL. */
    gboolean (*expand)(const char *file, GPtrArray **members, GError **error);
    /* Refuses settings that can never work. Must be quick, and start no process. */
    gboolean (*validate)(const Suite *suite, const char *root, GError **error);
    /* Fills `needs`, which starts out zeroed. Must be quick. */
    void (*needs_of_host)(const Suite *suite, const char *root, HostNeeds *needs);
    /* The words that start its tool for this suite, when `program` is not set. `check` looks for
     * the first. NULL and an error name what is missing. */
    char **(*default_program)(const RunnerJob *job, GError **error);
    /* For `check`, where the tool is a module of the program: NULL, or the arguments with which
     * the program exits with 1 if it lacks the module. They run none of the project's code. */
    const char *const *(*probe)(const RunnerJob *job);

    /* A FALSE return from these three ends the suite. An error makes it `not-started`; with none,
     * the reason is already recorded, by runner_job_build() or runner_job_query(). */
    gboolean (*build)(RunnerJob *job, GError **error);
    /* Adds every case under `paths` (NULL: all), with its fixture and traits, and any status. */
    gboolean (*list)(RunnerJob *job, char *const *paths, Report *cases, GError **error);
    /* Adds a Step * for each process of one attempt. No step means that there is nothing to run. */
    gboolean (*plan)(RunnerJob *job, const Selection *selection, GPtrArray *steps, GError **error);

    /* Whether `plan` can express exactly this filter and these paths. If not, the engine applies
     * the filter to what `list` gives, and passes names. */
    gboolean (*can_select)(RunnerJob *job, const Selection *selection);
    /* Completes the evidence: reads what no reader knows, gives cases the names that select them,
     * explains exit statuses, and turns an early exit into the report's defect. */
    void (*interpret)(RunnerJob *job, const Step *step, StepEvidence *evidence);
    /* For `verify --runner`: the part of that which needs only a report and perhaps a log. */
    void (*review)(StepEvidence *evidence, const char *log_file);
} Runner;

/* For `detect`: adds the suite of the project in `folder`, named after its runner. */
Suite *runner_add_suite(GPtrArray *suites, const char *runner, const ProjectFolder *folder);

/* All of them, ending in NULL. */
const Runner *const *runner_all(void);
/* NULL gives the runner of plain commands. An unknown name gives NULL and an error with no place.
 */
const Runner *runner_find(const char *name, GError **error);

#endif
