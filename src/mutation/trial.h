/* trial.h: one trial is some edits to files, then the build, then some tests. See lab.h. */
#ifndef MUTATION_TRIAL_H
#define MUTATION_TRIAL_H

#include "model/result.h"

#include <glib.h>

typedef struct {
    const char *path; /* From the project's root, or absolute. Missing folders are made. */
    GBytes *content;  /* The whole file. NULL deletes it. */
} TrialEdit;

/* As for `proctor run`. Any field may be NULL. */
typedef struct {
    char *const *words;  /* Lanes, suites and paths. */
    char *const *params; /* NAME=VALUE */
    const char *filter;  /* Known to parse. */
} TrialSelection;

/* Borrowed for the call. All zero is the unchanged project. */
typedef struct {
    const TrialEdit *edits;
    guint edit_count;
    const TrialSelection *selection; /* NULL: the baseline's. */
    gboolean stops_early;            /* At the first failure. */

    const GPtrArray *suite_order; /* NULL, or the ids of the suites to start first. */
    /* NULL, or the id of a suite whose `first_cases` (exact names) run before all else. If they do
     * not pass, or with `only_first`, nothing else runs. */
    const char *first_suite;
    const GPtrArray *first_cases;
    gboolean only_first;

    gint64 extra_cpu_us; /* What these tests are known to take beyond the baseline's. */
} TrialRequest;

typedef enum {
    TRIAL_UNMEASURED, /* Nothing can be concluded; also after an interrupt. */
    TRIAL_PASSED,
    TRIAL_FAILED,    /* A case failed, or the tests crashed. */
    TRIAL_NOT_BUILT, /* It did not compile. */
    TRIAL_HUNG,      /* It looped, deadlocked, or took memory, disk or processes without end. */
} TrialOutcome;

/* What a trial took. Times are of the tests alone. */
typedef struct {
    gint64 cpu_us, wall_us;
    gint64 build_cpu_us;
    gint64 memory_bytes, disk_bytes;
    gint64 tasks;
} TrialCost;

typedef struct {
    TrialOutcome outcome;
    char *reason;       /* On one line; NULL if it passed. */
    RunResult *run;     /* Never NULL: every suite with its cases, but for those in quarantine. */
    gboolean by_first;  /* `run` is of the first cases alone. */
    gboolean spent_cpu; /* It hung by passing the limit on CPU time. */
    TrialCost cost;
    gint64 duration_us;
} Trial;

void trial_free(Trial *trial); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* How `later` differs from `earlier`, such as "a.b passed, and then was skipped"; NULL if the same
 * cases gave the same results. Names that only one has do not count, since some are random. */
char *trial_difference(const Trial *earlier, const Trial *later);

/* The process of one trial is this program, started again. Call first in main(); in such a process
 * it never returns. */
void trial_serve_if_asked(int argc, char **argv);

#endif
