/* trial.h: one trial is some edits to files, then the build, then some tests. See lab.h. */
#ifndef MUTATION_TRIAL_H
#define MUTATION_TRIAL_H

#include "model/result.h"
#include "model/step.h"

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

/* What a trial has to do with the woven build; see docs/schemata.md. All zero is nothing. */
typedef struct {
    /* Its edits are the woven files, and what it writes is kept for the trials with `mutants`. */
    gboolean lays;
    const GPtrArray *languages; /* With it: those (char *) whose weavers are asked for hosts. */
    guint strand_count;

    const char *mutants; /* Unless NULL, it builds nothing, and this is PROCTOR_MUTANTS. */
    gint64 hit_limit;    /* 0: none. */
} TrialWeave;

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
    gint64 cpu_limit_us; /* 0, or what takes the place of the lab's limit on the tests. */
    TrialWeave weave;
    /* NULL, or a set that gets a copy of each path that the trial opens, runs or asks about. Where
     * those cannot all be seen, it is unmeasured. */
    GHashTable *looked_at;
} TrialRequest;

static inline gboolean trial_request_is_woven(const TrialRequest *request)
{
    return request->weave.lays || request->weave.mutants != NULL;
}

typedef struct {
    guint counter;
    gint64 count;
} Hit;

typedef enum {
    FOOTPRINT_TESTS,
    FOOTPRINT_BUILD,  /* What it made of the code would not change with a mutant. */
    FOOTPRINT_STRAYS, /* Processes that lack the variables which turn mutants on. */
} FootprintKind;

/* The counters that some processes of a woven trial came to. */
typedef struct {
    FootprintKind kind;
    char *suite;        /* NULL, unless they are those of one step of a trial that `lays`. */
    GArray *hits;       /* Hit; a counter may repeat. */
    GPtrArray *hosts;   /* Step *, each with its whole environment: the warm hosts for that step. */
    gboolean is_hosted; /* It has none, but those of another step of its suite run its tests. */
    gboolean may_write; /* A file that is no tool's has changed since its suite began. */
} Footprint;

Footprint *footprint_new(FootprintKind kind, const char *suite);
void footprint_free(Footprint *footprint);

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
    /* Only of the first baseline, in views: its tests left files in the project, which each later
     * trial starts with. */
    gboolean has_left_files;
    TrialCost cost;
    gint64 duration_us;

    gboolean is_woven;
    GPtrArray *footprints; /* Footprint * */
    gboolean went_over;    /* The hit limit ended a process, so the outcome means nothing. */
    char *log;             /* NULL, or all that was printed in one that `lays` and did not pass. */
} Trial;

Trial *trial_new(void);
void trial_free(Trial *trial); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* How `later` differs from `earlier`, such as "a.b passed, and then was skipped"; NULL if the same
 * cases gave the same results. Names that only one has do not count, since some are random. */
char *trial_difference(const Trial *earlier, const Trial *later);

/* Whether all that failed was a framework's own time limit, which a busy machine can run out. */
gboolean trial_failed_only_on_time(const Trial *trial);
/* Whether a failure's message is that of such a limit. Accepts NULL. */
gboolean trial_speaks_of_time(const char *message);

/* The process of one trial is this program, started again. Call first in main(); in such a process
 * it never returns. */
void trial_serve_if_asked(int argc, char **argv);

#endif
