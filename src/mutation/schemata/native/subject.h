/* subject.h: the test program of a host. Its own runner picks its cases and reads its results, so
 * they mean here what they do in any run. Each run is a fresh process. */
#ifndef MUTATION_SCHEMATA_NATIVE_SUBJECT_H
#define MUTATION_SCHEMATA_NATIVE_SUBJECT_H

#include "runners/job.h"

#include <glib.h>

typedef struct Subject Subject;

/* Adds to `host` the words from which subject_open() makes one. FALSE if the step is no program
 * that this can run. */
gboolean subject_describe(const RunnerJob *job, const Step *planned, Step *host);

/* Adds another entry of CTest or Meson to those words, which start at `first`. FALSE unless it runs
 * the same program in the same surroundings. */
gboolean subject_extend(const RunnerJob *job, const Step *planned, Step *host, guint first);

/* `folder` is for its files. NULL if it cannot be run, or cannot list its cases. */
Subject *subject_open(char *const *words, const char *folder);
void subject_free(Subject *subject); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* NULL if it can only run as a whole. */
const Report *subject_cases(const Subject *subject);
/* For all later runs. */
void subject_set_env(Subject *subject, const char *name, const char *value);
/* `names` (char *) is NULL if it can only run as a whole. Never NULL. */
StepEvidence *subject_run(Subject *subject, const GPtrArray *names);

#endif
