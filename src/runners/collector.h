/* collector.h: how a runner's tests are made to measure their coverage, under --coverage.
 *
 * Each attempt has a new `folder` for raw data, which is removed once it has been read. A hook that
 * fails does not stop the tests: its error becomes the reason why the suite is `unmeasured`. A
 * collector changes none of the project's files, nor what its ordinary build has made. */
#ifndef RUNNERS_COLLECTOR_H
#define RUNNERS_COLLECTOR_H

#include "runners/job.h"

#include <glib.h>

/* With this start, an LCOV report is whole even if no file follows. */
#define COLLECTOR_LCOV_OPENING "TN:\nend_of_record\n"

/* Only `next_step` is required. */
typedef struct Collector {
    const char *next_step; /* When it ran, and measured nothing. */

    /* Adds to the environment of all the suite's processes, builds included. */
    void (*set_environment)(const RunnerJob *job, char ***env);
    /* Before each attempt: points the job at what was built for coverage. */
    void (*redirect)(RunnerJob *job);
    /* For each planned step. Sets its `coverage_from`, or has it leave raw data for `gather`. */
    gboolean (*equip)(RunnerJob *job, Step *step, const char *folder, GError **error);
    /* After an attempt that executed a test: turns the raw data into the file `report`. */
    gboolean (*gather)(RunnerJob *job, const char *folder, const char *report, GError **error);
} Collector;

/* A new folder in `folder`, for one step's own files. */
char *collector_new_folder(const char *folder);
/* Sets `coverage_from` to a new path that ends in `name`, and returns that path. */
char *collector_expect_report(Step *step, const char *folder, const char *name);
/* The absolute paths (char *) of the files in `folder` that match. */
GPtrArray *collector_find(const char *folder, const char *pattern);
/* Writes `text` as `name` in `folder`, unless it is there already, and returns the path. */
char *collector_put_file(const char *folder, const char *name, const char *text, GError **error);
/* Runs a step of `gather`, and waits. `output` is NULL, or the file for its standard output. */
gboolean collector_run(RunnerJob *job, Step *step, const char *output, GError **error);

#endif
