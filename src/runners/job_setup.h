/* job_setup.h: fills a job from its suite, the same way for a run as for `check`. Start with
 * `suite` and `root` set, and call these in order. */
#ifndef RUNNERS_JOB_SETUP_H
#define RUNNERS_JOB_SETUP_H

#include "runners/runner.h"

#include <glib.h>

/* Sets `path` and `cwd`. */
void job_setup_folders(RunnerJob *job);
/* Adds the suite's variables to `*env`, which holds those of the run, and lends it to the job. */
gboolean job_setup_environment(RunnerJob *job, char ***env, GError **error);
/* Sets `args`, `runsettings` and `program`. `more_args` may be NULL. */
gboolean job_setup_words(RunnerJob *job, const Runner *runner, char **more_args, GError **error);
/* Frees what those have set. */
void job_setup_clear(RunnerJob *job);

/* Sets `*path` to `text` with its variables expanded, made absolute from `folder`. NULL `text`
 * sets nothing. */
gboolean job_expand_path(const RunnerJob *job, const char *text, const char *folder, char **path,
                         GError **error);

#endif
