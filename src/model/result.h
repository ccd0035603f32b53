/* result.h: the judged outcome of a suite and of a run. Self-contained, so that a stored run can be
 * shown again without its configuration. Each owns all that it points to. */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/finding.h"
#include "model/report.h"
#include "os/scope.h"

#include <glib.h>

typedef enum {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_UNTRUSTED,
    VERDICT_REFUSED,
    VERDICT_INTERRUPTED,
    VERDICT_SKIPPED, /* A suite only: it executed nothing, and that is no fault. */
    VERDICT_REUSED,  /* A suite only: it did not run, because its last pass still stands. */
    VERDICT_RUNNING, /* A stored run only: it has not ended yet. */
    VERDICT_COUNT,
} Verdict;

typedef enum {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_UNTRUSTED = 3,
    EXIT_REFUSED = 4,
    EXIT_STILL_RUNNING = 75,
    EXIT_SIGNAL_BASE = 128,
} ExitCode;

/* A stretch of the bundle's console.log. */
typedef struct {
    gint64 offset, length;
} LogSpan;

/* The lines of source around a failure. */
typedef struct {
    guint first_line;
    char text[];
} Excerpt;

/* What one shard took of a suite's listed cases. A sum adds up a hash of each name, so the sums
 * that all shards took equal the listing's only if each name went to exactly one. */
typedef struct {
    gboolean is_known;
    guint listed, taken;
    guint64 listed_sum, taken_sum;
} CaseShare;

typedef struct {
    char *id; /* What users see as its name; see Suite. */
    char *name;
    char *params; /* "" when it has none. */
    char *lane;
    char *runner;           /* NULL for a plain command. */
    char *command;          /* NULL if none started. */
    char *folder;           /* Where it ran; NULL for a stored run. */
    char *rerun;            /* "proctor run api -p year=2024"; NULL if proctor did not run it. */
    gboolean selects_cases; /* A filter added to `rerun` runs one case. */
    gboolean partial;       /* A filter applied, so `report` may not hold all of its cases. */
    gboolean left_out;      /* It was not meant to run, and its notes say why. */
    gboolean supporting;    /* It ran only because another suite needs it. */
    gboolean reused; /* `report` is an earlier run's; with `partial`, its cases are unknown. */
    gboolean interrupted;
    gboolean instrumented; /* It ran under --coverage, so its time and memory are not its own. */
    gboolean has_coverage; /* And the bundle has what it measured. */
    gboolean splits;       /* It has `split`, and a runner that can honour it. */
    CaseShare share;

    Verdict verdict;
    Counts counts;
    gint64 quarantined_passed, quarantined_failed; /* Among the passed, and the skipped. */
    Report *report;                                /* Never NULL. */
    GPtrArray *findings;                           /* Finding * */
    GPtrArray *notes; /* char *: things to say aloud that are no finding. */

    gint64 started_us; /* Since the run began. */
    gint64 duration_us;
    gint64 cpu_us;
    /* See OsMemoryFigure. 0: not measured. */
    gint64 peak_memory_bytes, peak_private_bytes, peak_tree_bytes;
    gint64 memory_warn_bytes, memory_fail_bytes; /* Its budget; 0: none. */
    OsMemoryFigure memory_figure;                /* The peak that the budget is for. */
    char *largest_process;                       /* Its name, or NULL. */
    char *framework;                             /* As configured, or NULL. */
    guint slot;                                  /* From 1; 0 if it never started. */
    guint attempts;
    struct Measurements *measurements; /* NULL unless it has `metrics`; see metric.h. */
    GArray *log;                       /* LogSpan */
    GHashTable *excerpts; /* NULL, or from a failed TestCase * to its Excerpt. Not stored. */
} SuiteResult;

/* What --coverage measured, in all suites together. */
typedef struct {
    gboolean is_asked;
    gboolean is_measured; /* The figures hold, and the bundle has the reports. */
    gint64 files;
    gint64 lines, lines_covered;
    gint64 branches, branches_covered;
} RunCoverage;

typedef struct {
    char *label;  /* "all", or the names that were asked for. */
    char *root;   /* The project's folder; NULL for `verify`. */
    char *bundle; /* Relative to `root` when inside it; NULL if none is written. */
    char *branch; /* NULL outside git. */
    char *triage_note;
    char *typed;          /* Of `run -- CMD`: those words. Otherwise NULL. */
    char *fingerprint;    /* Of the content that was tested; NULL when unknown. */
    gboolean full;        /* Nothing narrowed it: no name, filter or exclusion. */
    gint64 started_at_us; /* Since 1970. */
    gint64 duration_us;

    Verdict verdict;
    int signal; /* When interrupted. */
    Counts counts;
    RunCoverage coverage;
    GPtrArray *suites;   /* SuiteResult *, in the order configured. */
    GPtrArray *findings; /* Those of no single suite. */
    GPtrArray *notes;
    const struct Past *past; /* NULL, or borrowed: see store/past.h. Not stored. */
} RunResult;

SuiteResult *suite_result_new(const char *id);
void suite_result_free(SuiteResult *result); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteResult, suite_result_free)

/* Adds the CPU time of one more step, and raises the peaks to its own. */
void suite_result_add_usage(SuiteResult *result, const OsExit *usage);

RunResult *run_result_new(void);
void run_result_free(RunResult *result); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, run_result_free)

/* Every finding (borrowed) of the suites, then of the run itself. */
GPtrArray *run_result_all_findings(const RunResult *result);
int run_result_exit_code(const RunResult *result);

static inline gboolean verdict_stands(Verdict verdict)
{
    return verdict == VERDICT_PASSED || verdict == VERDICT_SKIPPED || verdict == VERDICT_REUSED;
}

const char *verdict_name(Verdict verdict);
/* An unknown name, as from a later release, is `untrusted`. Accepts NULL. */
Verdict verdict_from_name(const char *name);

#endif
